// What stands above the composer, in every tab that shows the session: what is under way, how it ended, and
// the way to a successor. DSH draws this place in a blank session too, so the watching is done from here.

import { Activity } from './activity.js'
import { CommandAnswer, DocumentLink } from './chat.js'
import { Button } from './controls.js'
import { useFollowedHandoff } from './following.js'
import { h, openSession, say, t, useOpenableRow, useSessionRows, useStore } from './page.js'
import { sessionOf } from './session.js'
import { SetUpProgress, useEngine } from './set-up.js'
import { useFreshStatus } from './watch.js'

/** @typedef {{ sessionId: string, useProjection: (key: string) => any }} SlotProps */

/** @param {{ sessionId: string, successor: import('./types.js').Successor, stayed?: boolean }} props */
function SuccessorBanner({ sessionId, successor, stayed }) {
  const listed = useOpenableRow(successor.sessionId)
  return h(
    'section',
    { className: 'dho-banner', 'aria-label': t('handedOff') },
    h(
      'div',
      { className: 'dho-row' },
      h('span', { role: 'status' }, t(listed ? 'handedOff' : 'handedOff.gone')),
      h(DocumentLink, { sessionId, handoffId: successor.handoffId }),
      listed && h(Button, { look: 'primary', onClick: () => openSession(successor.sessionId) }, t('openNew')),
    ),
    stayed && h('p', { className: 'dho-hint' }, t('handedOff.stayed')),
    successor.warnings.map((warning, key) => h('p', { key, className: 'dho-note' }, say(warning))),
  )
}

function WatchedSetUp() {
  return h(SetUpProgress, { engine: useEngine() })
}

/** @param {SlotProps} props */
function Watched({ sessionId, useProjection }) {
  const session = sessionOf(sessionId)
  const { status, problem, answer, stayedForUser } = useStore(session)
  const blank = useSessionRows()[sessionId]?.blank
  useFollowedHandoff(session)
  useFreshStatus(session, useProjection)
  return h(
    'div',
    { className: 'dho dho-above' },
    // DSH draws no chat until a session has had a turn, so an answer of `/handoff` there would go unseen.
    blank && answer && h(CommandAnswer, { line: '', outcome: answer }),
    h(
      'section',
      { className: 'dho-activity', 'aria-label': t('activity') },
      problem?.engine === 'missing' && h(WatchedSetUp),
      h(Activity, { session, besideChat: true }),
    ),
    status?.successor &&
      h(SuccessorBanner, { sessionId, successor: status.successor, stayed: stayedForUser }),
  )
}

/** @param {SlotProps} props */
export function AboveComposer(props) {
  const isSubagent = useSessionRows()[props.sessionId]?.origin === 'subagent'
  return isSubagent || !props.sessionId ? null : h(Watched, { ...props, key: props.sessionId })
}
