// The brief before anything starts, beside its narrative, which can be edited.

import { Activity } from './activity.js'
import { call, useRequest } from './api.js'
import { BriefText } from './brief-text.js'
import { ChoiceWarnings } from './choices.js'
import { Button, TextInput } from './controls.js'
import { h, React, short, t, useStore } from './page.js'
import { Notice } from './progress.js'
import { isBusy } from './session.js'

const TYPING_PAUSE_MS = 400

/** @param {import('./types.js').Preview} preview */
function facts({ tokens, maxTokens, redacted }) {
  const kinds = Object.entries(redacted).map(([kind, count]) => `${kind} × ${count}`)
  const size = t('preview.size', { tokens: short(tokens), max: short(maxTokens) })
  return `${size} · ${kinds.length > 0 ? t('preview.redacted', { kinds: kinds.join(', ') }) : t('preview.clean')}`
}

/**
 * Whether the narrative at hand is the user's or the model's, and whether the session has moved on since.
 * @param {import('./session.js').State} state
 */
export function narrativeAge({ draft, status }) {
  if (draft.narrative !== undefined) return draft.writtenAt === status?.steps ? 'edited' : 'editedEarlier'
  if (!status?.narrative) return undefined
  return status.narrative.writtenAt === status.steps ? 'fresh' : 'outdated'
}

/**
 * Follows a value once it has stood still for a moment.
 * @template T
 * @param {T} value
 */
function useSettled(value) {
  const [settled, setSettled] = React.useState(value)
  React.useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [value])
  return settled
}

/** @param {{ session: import('./session.js').Session, onClose: () => void }} props */
export function PreviewDialog({ session, onClose }) {
  const state = useStore(session)
  const { draft, status } = state
  const dialog = React.useRef(/** @type {any} */ (null))
  const id = React.useId()
  const off = isBusy(state)
  const age = narrativeAge(state)
  const close = () => dialog.current?.close()
  /** @type {{ value?: import('./types.js').Preview, error?: Error, reload: () => void }} */
  const drawn = useRequest(
    () => call('preview', session.draftParams),
    [useSettled(draft.narrative), status?.narrative?.id, status?.steps],
  )
  const preview = drawn.value

  React.useEffect(() => {
    dialog.current.showModal()
    session.refresh().then(() => {
      const found = narrativeAge(session.getSnapshot())
      if (!found || found === 'outdated') session.writeNarrative()
    })
  }, [])

  /** @param {string} narrative */
  function edit(narrative) {
    session.edit({ narrative, writtenAt: draft.writtenAt ?? status?.narrative?.writtenAt ?? status?.steps })
  }

  async function handOff() {
    if ((await session.handOff()) && !session.getSnapshot().passedOverBy) close()
  }

  function discard() {
    session.discardNarrative()
    close()
  }

  return h(
    'dialog',
    { ref: dialog, className: 'dho-dialog', 'aria-label': t('preview.title'), onClose },
    h(
      'header',
      null,
      h('h2', null, t('preview.title')),
      h('p', { className: 'dho-hint' }, preview ? facts(preview) : t('loading')),
    ),
    h(
      'div',
      { className: 'dho-columns' },
      h(
        'div',
        null,
        h('label', { htmlFor: id }, t('preview.narrative')),
        h(TextInput, {
          tag: 'textarea',
          id,
          value: draft.narrative ?? status?.narrative?.text ?? '',
          readOnly: Boolean(state.starting) || status?.underWay.some(({ kind }) => kind === 'preview'),
          placeholder: t('preview.narrative.hint'),
          onChange: edit,
        }),
      ),
      h('div', null, h('span', null, t('preview.brief')), h(BriefText, { text: preview?.brief ?? '' })),
    ),
    h(ChoiceWarnings, { session }),
    (age === 'outdated' || age === 'editedEarlier') &&
      !off &&
      h(
        Notice,
        { tone: 'warning', text: t(`narrative.${age}`) },
        h(Button, { onClick: () => session.writeNarrative() }, t('narrative.replace')),
      ),
    drawn.error &&
      h(
        Notice,
        { tone: 'failed', text: drawn.error.message },
        h(Button, { onClick: drawn.reload }, t('retry')),
      ),
    h(Activity, { session }),
    h(
      'footer',
      { className: 'dho-row dho-end' },
      h(Button, { onClick: close }, t('close')),
      h(Button, { off: off || !age, onClick: discard }, t('discard')),
      h(
        Button,
        { look: 'primary', off, onClick: handOff },
        t(status?.successor ? 'handOffAgain' : 'handOff'),
      ),
    ),
  )
}
