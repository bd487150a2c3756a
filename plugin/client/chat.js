// What the plugin shows in the chat: a brief that arrived, an answer of `/handoff`, and a handed-off
// session's way to its successor.

import { call, useRequest } from './api.js'
import { BriefText, inline } from './brief-text.js'
import { Button, SessionLink } from './controls.js'
import { h, openFile, openSession, React, t, useOpenableRow, useSessionRows, useStore } from './page.js'
import { sessionOf } from './session.js'

const BRIEF_KIND = 'session-handoff'
const USAGE_LINE = /^(\/handoff [^:]+): (.*)/
export const BRIEF_NODE = 'handoff-brief'

/** Gives a brief a node of its own in the chat, just before DSH's general one, which chat.css hides. */
export const briefNode = {
  kind: BRIEF_NODE,
  target: 'chat',
  match: (/** @type {any} */ { type, data }) =>
    type === 'user/message' && data.source.kind === BRIEF_KIND ? { id: data.id, role: 'start' } : null,
  start: (/** @type {unknown} */ _, /** @type {any} */ { event }) => event,
  update: (/** @type {any} */ { state }) => state,
  buildViewNode: (/** @type {any} */ { key, id, start, state }) =>
    state
      ? {
          key,
          id,
          kind: BRIEF_NODE,
          target: 'chat',
          anchorSeq: state.seq - 0.1,
          location: start.location,
          visibility: 'visible',
          groupTree: 'input',
          data: state.data,
        }
      : null,
}

/** @param {{ sessionId: string, path: string | null }} props */
function DocumentLink({ sessionId, path }) {
  return (
    path && h(Button, { look: 'link', title: path, onClick: () => openFile(sessionId, path) }, t('document'))
  )
}

/** @param {{ sessionId: string, handoffId: string }} props */
function OriginHeader({ sessionId, handoffId }) {
  const engine = useStore(sessionOf(sessionId)).problem?.engine
  /** @type {import('./types.js').Origin | undefined} */
  const origin = useRequest(() => call('origin', { handoffId }), [handoffId, engine]).value
  if (!origin) return h('header', null, t('card'))
  return h(
    'header',
    { className: 'dho-row' },
    h('span', null, t(`from.${origin.kind}`)),
    origin.kind === 'move' ? h('span', null, origin.workspace) : h(SessionLink, { link: origin.source }),
    h(DocumentLink, { sessionId, path: origin.document }),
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

/**
 * @param {string} line
 * @param {number} key
 */
function answerLine(line, key) {
  const [, usage, purpose] = USAGE_LINE.exec(line) ?? []
  return usage
    ? h('p', { key, className: 'dho-usage' }, h('code', null, usage), purpose)
    : h('p', { key }, inline(line))
}

/**
 * DSH's own card shows one line until it is opened.
 * @param {{ sessionId: string, node: { args?: string, outcome: { kind: string, text?: string } | null } }} props
 */
export function CommandCard({ sessionId, node: { args, outcome } }) {
  React.useEffect(() => {
    sessionOf(sessionId).refresh()
  }, [sessionId, outcome?.kind])
  return h(
    'section',
    { className: 'dho dho-card dho-command', 'data-kind': outcome?.kind },
    h('code', null, `/handoff ${args?.trim() ?? ''}`),
    h('div', { role: 'status' }, outcome ? outcome.text?.split('\n').map(answerLine) : t('doing.command')),
  )
}

/**
 * DSH draws no chat until a session has had a turn, so an answer of `/handoff` there would go unseen.
 * @param {{ sessionId: string }} props
 */
export function BlankSessionAnswer({ sessionId }) {
  const { answer } = useStore(sessionOf(sessionId))
  const blank = useSessionRows()[sessionId]?.blank
  if (!blank || !answer) return null
  return h('div', { className: 'dho-above' }, h(CommandCard, { sessionId, node: { outcome: answer } }))
}

/** @param {{ sessionId: string }} props */
export function SuccessorBanner({ sessionId }) {
  const successor = useStore(sessionOf(sessionId)).status?.successor
  const listed = useOpenableRow(successor?.sessionId)
  if (!successor) return null
  return h(
    'section',
    { className: 'dho dho-above dho-banner', 'aria-label': t('handedOff') },
    h(
      'div',
      { className: 'dho-row' },
      h('span', { role: 'status' }, t(listed ? 'handedOff' : 'handedOff.gone')),
      h(DocumentLink, { sessionId, path: successor.document }),
      listed && h(Button, { look: 'primary', onClick: () => openSession(successor.sessionId) }, t('openNew')),
    ),
    successor.notCarried.map((what) =>
      h('p', { key: what, className: 'dho-note' }, t('notCarried', { what })),
    ),
  )
}
