// The sessions that this one came from and led to, as a tree.

import { call, useRequest } from './api.js'
import { SessionLink } from './controls.js'
import { h, t, useStore } from './page.js'

/** @param {{ link: import('./types.js').ChainLink, here: boolean }} props */
function Row({ link, here }) {
  const made = new Intl.DateTimeFormat(t('language'), { dateStyle: 'short', timeStyle: 'short' })
  const how = link.startsBranch && `${t(`chain.${link.kind}`)} · ${made.format(link.createdAt * 1000)}`
  return h(
    'li',
    {
      'aria-current': here,
      'aria-level': link.depth + 1,
      'data-branch': link.startsBranch || undefined,
      style: { '--dho-depth': link.depth },
    },
    here ? h('b', null, t('chain.here')) : h(SessionLink, { link }),
    how && h('span', { className: 'dho-hint' }, how),
  )
}

/** @param {{ session: import('./session.js').Session }} props */
export function Chain({ session }) {
  const { status } = useStore(session)
  /** @type {import('./types.js').ChainLink[]} */
  const links =
    useRequest(
      () => call('chain', { sessionId: session.id }),
      [status?.successor?.handoffId, status?.ended?.id],
    ).value ?? []
  if (links.length < 2) return null
  return h(
    'nav',
    { className: 'dho-chain', 'aria-label': t('chain') },
    h('h3', null, t('chain')),
    h(
      'ul',
      null,
      links.map((link) => h(Row, { key: link.sessionId, link, here: link.sessionId === session.id })),
    ),
  )
}
