// The card of a queued move that failed or was cancelled.

import { nodeFor } from './chat.js'
import { h, say, t } from './page.js'
import { Answer } from './progress.js'

export const NOT_MOVED_NODE = 'handoff-not-moved'

// The model's notice may wait in the queue until the next turn, so the card is drawn as it enters the queue.
export const notMovedNode = nodeFor(NOT_MOVED_NODE, 'turn', ({ type, data }) =>
  type === 'agent/inbox/spliced'
    ? data.inserted.find((/** @type {any} */ { source }) => source.notMoved)
    : undefined,
)

/** @param {{ node: { data: import('../host/dsh.js').Message } }} props */
export function NotMovedCard({ node: { data } }) {
  const { notMoved, en, zh } = data.source
  const kind = notMoved === 'failed' ? 'error' : 'cancelled'
  return h(
    'section',
    { className: 'dho dho-card dho-command', 'data-kind': kind, 'aria-label': t('notMoved') },
    h('div', { role: 'status' }, h(Answer, { text: say([en, zh]) })),
  )
}
