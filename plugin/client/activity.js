// What is under way in a session, and how the last operation ended. The bar above the composer, the panel
// and the preview all show the same.

import { Button } from './controls.js'
import { EMPTY_DRAFT, partsOf } from './draft.js'
import { h, React, say, t, useStore } from './page.js'
import { Answer, Notice, Progress } from './progress.js'
import { isBusy } from './session.js'

/** @typedef {import('./session.js').Session} Session */

const TONES = { done: 'plain', cancelled: 'plain', warned: 'warning', failed: 'failed' }

/** @param {{ session: Session, operation: import('./types.js').UnderWay }} props */
function UnderWay({ session, operation: { id, kind, origin, stage, seconds, canCancel, canSkip } }) {
  const forwards = kind === 'handoff' && canCancel && t('stage.forwards')
  return h(
    Progress,
    {
      title: t(origin === 'pressure' ? 'doing.automatic' : `doing.${kind}`),
      seconds,
      detail: [t(`stage.${stage}`), forwards].filter(Boolean).join(t('space')),
      onCancel: canCancel ? () => session.tell('cancel', { id }) : undefined,
    },
    canSkip && h(Button, { onClick: () => session.tell('skipNarrative', { id }) }, t('skipNarrative')),
  )
}

/** @param {{ session: Session, ended: import('./types.js').Ended }} props */
function Ending({ session, ended: { id, kind, origin, outcome, text } }) {
  // Asking again would replace what the user has written since.
  const unedited = useStore(session).draft.narrative === undefined
  const retries = {
    handoff: () => session.retryHandOff(),
    preview: unedited && (() => session.writeNarrative()),
  }
  const retry = outcome === 'failed' && origin !== 'command' && retries[/** @type {'preview'} */ (kind)]
  return h(
    Notice,
    { tone: TONES[outcome], text: h(Answer, { text: say(text) }) },
    retry && h(Button, { onClick: retry }, t('retry')),
    h(Button, { onClick: () => session.tell('dismiss', { id }) }, t('dismiss')),
  )
}

/** @param {{ session: Session }} props */
function PassedOverDraft({ session }) {
  const { draft } = useStore(session)
  const parts = new Intl.ListFormat(t('language')).format(partsOf(draft).map((part) => t(`draft.${part}`)))
  return h(
    Notice,
    { tone: 'warning', text: t('draft.passedOver', { parts }) },
    h(Button, { onClick: () => session.edit({ ...EMPTY_DRAFT, narrative: undefined }) }, t('discard')),
  )
}

/**
 * `besideChat` leaves out what the chat already says in a card.
 * @param {{ session: Session, besideChat?: boolean }} props
 */
export function Activity({ session, besideChat }) {
  const state = useStore(session)
  const { status, problem, error, passedOverBy } = state
  const ended = !problem && !isBusy(state) && !error && status?.ended
  const inChat = ended && (['command', 'queue'].includes(ended.origin) || ended.outcome === 'done')
  const underWay = problem ? [] : (status?.underWay ?? [])
  return h(
    React.Fragment,
    null,
    passedOverBy && h(PassedOverDraft, { session }),
    underWay.map((operation) => h(UnderWay, { key: operation.id, session, operation })),
    ended && !(besideChat && inChat) && h(Ending, { session, ended }),
    error &&
      h(
        Notice,
        { tone: 'failed', text: error.message },
        h(Button, { onClick: error.retry }, t('retry')),
        h(Button, { onClick: () => session.set({ error: undefined }) }, t('dismiss')),
      ),
  )
}
