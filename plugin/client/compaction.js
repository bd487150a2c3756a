// The folded card that shows what the model was given after a compaction.

import { BriefText } from './brief-text.js'
import { loggedMessage, nodeFor } from './chat.js'
import { h, t } from './page.js'

export const COMPACTION_NODE = 'handoff-compaction'
// At the turn's level, so that it does not fold away with the turn's steps.
export const compactionNode = nodeFor(COMPACTION_NODE, 'turn', loggedMessage('session-handoff-compaction'))

/** @param {{ node: { data: import('../host/dsh.js').Message } }} props */
export function CompactionCard({ node: { data } }) {
  const title = t(`restored.${data.source.occasion}`)
  const text = data.content.map((block) => block.text).join('')
  return h(
    'section',
    { className: 'dho dho-card', style: { marginBlock: 8 }, 'aria-label': title },
    h('details', null, h('summary', null, title), h(BriefText, { text })),
  )
}
