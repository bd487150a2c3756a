// What the panel holds. It grows upward from its word, so all that comes and goes stands above the controls,
// and they never move.

import { Activity } from './activity.js'
import { Chain } from './chain.js'
import { Choices, ChoiceWarnings } from './choices.js'
import { Button, Switch } from './controls.js'
import { Gauges } from './gauges.js'
import { h, React, t, useStore } from './page.js'
import { narrativeAge } from './preview.js'
import { Notice } from './progress.js'
import { Relocate } from './relocate.js'
import { isBusy } from './session.js'
import { EngineTrouble, useEngine } from './set-up.js'

/** @typedef {import('./session.js').Session} Session */

/** @param {{ problem: import('./api.js').Failure }} props */
function Problem({ problem }) {
  const engine = useEngine()
  // An engine that keeps dying counts as running for a moment at each start.
  if (problem.engine !== 'running') return h(EngineTrouble, { engine: { ...engine, state: problem.engine } })
  return h(
    'section',
    null,
    h(Notice, { tone: 'failed', text: problem.message }),
    h('p', { className: 'dho-hint' }, t('engine.running.advice')),
  )
}

/** @param {{ session: Session }} props */
function KeptNarrative({ session }) {
  const state = useStore(session)
  const age = narrativeAge(state)
  if (!age || age === 'outdated' || state.passedOverBy || isBusy(state)) return null
  return h(
    Notice,
    { tone: age === 'editedEarlier' ? 'warning' : 'plain', text: t(`narrative.${age}`) },
    h(Button, { onClick: () => session.discardNarrative() }, t('discard')),
  )
}

/** @param {{ session: Session, status: import('./types.js').Status }} props */
function HandOff({ session, status }) {
  const off = isBusy(useStore(session))
  const remindersId = React.useId()
  const onChange = (/** @type {boolean} */ on) => session.tell('remind', { on })
  return h(
    'section',
    null,
    h(Choices, { session }),
    h(
      'div',
      { className: 'dho-row dho-actions' },
      h(Switch, { id: remindersId, on: status.reminders, onChange, title: t('reminders.hint') }),
      h('label', { htmlFor: remindersId, title: t('reminders.hint') }, t('reminders')),
      h(Button, { onClick: () => session.set({ previewing: true }) }, t('preview')),
      h(
        Button,
        { look: 'primary', off, onClick: () => session.handOff() },
        t(status.successor ? 'handOffAgain' : 'handOff'),
      ),
    ),
  )
}

/** @param {{ session: Session, workspaces: import('./relocate.js').Workspace[] }} props */
export function Panel({ session, workspaces }) {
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
        h(
          'div',
          { className: 'dho-figures' },
          h(Gauges, { sessionId: session.id, status }),
          h(Chain, { session }),
        ),
        h(
          'section',
          { className: 'dho-notices' },
          h(ChoiceWarnings, { session }),
          h(KeptNarrative, { session }),
          h(Activity, { session }),
        ),
        h(HandOff, { session, status }),
        h(Relocate, { session, workspaces }),
      ),
  )
}
