// What the panel holds.

import { call, useRequest } from './api.js'
import { Choices } from './choices.js'
import { Activity, Button, SessionLink, Switch } from './controls.js'
import { Gauges } from './gauges.js'
import { h, React, t, useStore } from './page.js'
import { Notice } from './progress.js'
import { Relocate } from './relocate.js'
import { EngineTrouble, useEngine } from './set-up.js'

/** @typedef {import('./session.js').Session} Session */

/** @param {{ problem: import('./api.js').Failure }} props */
function Problem({ problem }) {
  const engine = useEngine()
  if (problem.engine !== 'running') return h(EngineTrouble, { engine })
  return h(
    'section',
    null,
    h(Notice, { tone: 'failed', text: problem.message }),
    h('p', { className: 'dho-hint' }, t('engine.running.advice')),
  )
}

/** @param {{ session: Session }} props */
function Chain({ session }) {
  const { status, outcome } = useStore(session)
  /** @type {import('./types.js').Link[]} */
  const links =
    useRequest(() => call('chain', { sessionId: session.id }), [status?.successor?.handoffId, outcome])
      .value ?? []
  if (links.length < 2) return null
  return h(
    'nav',
    { 'aria-label': t('chain') },
    h('h3', null, t('chain')),
    h(
      'ol',
      null,
      links.map((link) => {
        const here = link.sessionId === session.id
        const entry = here ? t('chain.here') : h(SessionLink, { link })
        return h('li', { key: link.sessionId, 'aria-current': here }, entry)
      }),
    ),
  )
}

/** @param {{ session: Session, status: import('./types.js').Status, onPreview: () => void }} props */
function HandOff({ session, status, onPreview }) {
  const { doing, preview } = useStore(session)
  const off = Boolean(doing)
  const remindersId = React.useId()
  const onChange = (/** @type {boolean} */ on) => session.remind(on)
  return h(
    'section',
    null,
    h(Choices, { session }),
    h(
      'div',
      { className: 'dho-row dho-actions' },
      h(Switch, { id: remindersId, on: status.reminders, onChange, title: t('reminders.hint') }),
      h('label', { htmlFor: remindersId, title: t('reminders.hint') }, t('reminders')),
      h(Button, { off, onClick: onPreview }, t('preview')),
      h(
        Button,
        { look: 'primary', off, onClick: () => session.handOff() },
        t(status.successor ? 'handOffAgain' : 'handOff'),
      ),
    ),
    preview &&
      h(
        'div',
        { className: 'dho-spread dho-hint' },
        t('usesEdited'),
        h(Button, { look: 'link', off, onClick: () => session.discardPreview() }, t('preview.discard')),
      ),
    h(Activity, { session }),
  )
}

/**
 * @param {{ session: Session, workspaces: import('./relocate.js').Workspace[], onPreview: () => void }} props
 */
export function Panel({ session, workspaces, onPreview }) {
  const { status, problem } = useStore(session)
  const level = problem ? undefined : status?.level
  return h(
    React.Fragment,
    null,
    h(
      'header',
      { className: 'dho-spread' },
      h('h2', null, t('title')),
      level && h('span', { className: 'dho-level', 'data-level': level }, t(`level.${level}`)),
    ),
    problem && h(Problem, { problem }),
    !problem && !status && h('p', { role: 'status' }, t('loading')),
    !problem &&
      status &&
      h(
        React.Fragment,
        null,
        h(Gauges, { sessionId: session.id, status }),
        h(Chain, { session }),
        h(HandOff, { session, status, onPreview }),
        h(Relocate, { session, workspaces }),
      ),
  )
}
