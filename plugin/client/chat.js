// What the plugin shows in the chat: a brief that arrived, and an answer of `/handoff`.

import { call, useRequest } from './api.js'
import { BriefText, inline } from './brief-text.js'
import { Button, SessionLink } from './controls.js'
import { h, openFile, React, say, t, useInterval, useStore } from './page.js'
import { Answer } from './progress.js'
import { sessionOf } from './session.js'

const POLL_MS = 500
const BRIEF_KIND = 'session-handoff'
export const BRIEF_NODE = 'handoff-brief'

/**
 * Gives a message a node of its own in the chat, just before the first event that holds it.
 * @param {string} kind
 * @param {'input' | 'turn'} groupTree The part of a turn that it belongs to.
 * @param {(event: any) => import('../host/dsh.js').Message | undefined} messageIn
 */
export function nodeFor(kind, groupTree, messageIn) {
  return {
    kind,
    target: 'chat',
    match(/** @type {unknown} */ event) {
      const message = messageIn(event)
      return message ? { id: message.id, role: 'start' } : null
    },
    start: (/** @type {unknown} */ _, /** @type {any} */ { event }) => event,
    update: (/** @type {any} */ { state }) => state,
    buildViewNode: (/** @type {any} */ { key, id, start, state }) =>
      state
        ? {
            key,
            id,
            kind,
            target: 'chat',
            anchorSeq: state.seq - 0.1,
            location: start.location,
            visibility: 'visible',
            groupTree,
            data: messageIn(state),
          }
        : null,
  }
}

/**
 * Finds, for `nodeFor`, a message of one source kind that the model was given.
 * @param {string} sourceKind
 */
export function loggedMessage(sourceKind) {
  return (/** @type {any} */ { type, data }) =>
    type === 'user/message' && data.source.kind === sourceKind ? data : undefined
}

// chat.css hides DSH's general node after it.
export const briefNode = nodeFor(BRIEF_NODE, 'input', loggedMessage(BRIEF_KIND))

/**
 * The path is asked for at the click, since the workspace's copy may have been removed.
 * @param {{ sessionId: string, handoffId: string }} props
 */
export function DocumentLink({ sessionId, handoffId }) {
  const [failure, setFailure] = React.useState('')
  const open = () =>
    call('document', { handoffId }).then(
      (path) => openFile(sessionId, path),
      ({ message }) => setFailure(message),
    )
  return h(
    'div',
    { className: 'dho-document' },
    failure && h('span', { role: 'alert', className: 'dho-note' }, failure),
    h(Button, { look: 'link', onClick: open }, t('document')),
  )
}

/** @param {{ sessionId: string, handoffId: string }} props */
function OriginHeader({ sessionId, handoffId }) {
  const engine = useStore(sessionOf(sessionId)).problem?.engine
  /** @type {{ value?: import('./types.js').Origin, reload: () => void }} */
  const { value: origin, reload } = useRequest(() => call('origin', { handoffId }), [handoffId, engine])
  // What is left behind is known only after the brief has arrived.
  useInterval(reload, Boolean(origin?.unfinished) && POLL_MS)
  if (!origin) return h('header', null, t('card'))
  return h(
    React.Fragment,
    null,
    h(
      'header',
      { className: 'dho-row' },
      h('span', null, t(`from.${origin.kind}`)),
      origin.kind === 'move' ? h('span', null, origin.workspace) : h(SessionLink, { link: origin.source }),
      h(DocumentLink, { sessionId, handoffId }),
    ),
    origin.warnings.map((warning, key) => h('p', { key, className: 'dho-note' }, inline(say(warning)))),
  )
}

/** @param {{ sessionId: string, node: { data: import('../host/dsh.js').Message } }} props */
export function BriefCard({ sessionId, node: { data } }) {
  const { handoffId, document: path } = data.source
  const text = data.content.map((block) => block.text).join('')
  return h(
    'section',
    { className: 'dho dho-card', 'aria-label': t('card') },
    path ? h('header', null, t('loaded', { path })) : h(OriginHeader, { sessionId, handoffId }),
    h('details', null, h('summary', null, t('brief')), h(BriefText, { text })),
  )
}

/** @typedef {{ kind: string, text?: string }} Outcome */

/**
 * DSH's own card shows one line until it is opened.
 * @param {{ line: string, outcome: Outcome | null }} props
 */
export function CommandAnswer({ line, outcome }) {
  return h(
    'section',
    { className: 'dho dho-card dho-command', 'data-kind': outcome?.kind },
    h('code', null, `/handoff ${line}`),
    h('div', { role: 'status' }, outcome ? h(Answer, { text: outcome.text ?? '' }) : t('doing.command')),
  )
}

/**
 * DSH logs a command as aborted when its tab is reloaded, and logs no end if it stops itself. The engine
 * knows what really came of it.
 * @param {{ sessionId: string, node: { commandId: string, args?: string, outcome: Outcome | null } }} props
 */
export function CommandCard({ sessionId, node: { commandId, args, outcome: logged } }) {
  const session = sessionOf(sessionId)
  const engine = useStore(session).problem?.engine
  const inDoubt = logged?.kind !== 'success'
  /** @type {{ value?: import('./types.js').CommandResult | null, error?: Error, reload: () => void }} */
  const { value, error, reload } = useRequest(
    async () => (inDoubt ? call('commandResult', { sessionId, id: commandId }) : null),
    [commandId, logged?.kind, engine],
  )
  const running = value?.kind === 'running' || (value === undefined && !error)
  useInterval(reload, inDoubt && running && POLL_MS)
  React.useEffect(() => void session.refresh(), [session, logged?.kind, running])
  const real = running ? null : value ? { kind: value.kind, text: say(value.text) } : logged
  return h(CommandAnswer, { line: args?.trim() ?? '', outcome: inDoubt ? real : logged })
}
