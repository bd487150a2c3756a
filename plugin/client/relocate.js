// Copying or moving the session to another workspace.

import { Button, Select } from './controls.js'
import { h, React, t, useSessionRows, useStore } from './page.js'
import { isBusy } from './session.js'

/** @typedef {{ workspaceId: string, path: string, title: string, sessionIds: string[] }} Workspace */

/** @param {{ session: import('./session.js').Session, workspaces: Workspace[] }} props */
export function Relocate({ session, workspaces }) {
  const busy = isBusy(useStore(session))
  const cwd = useSessionRows()[session.id]?.cwd
  const [chosen, choose] = React.useState('')
  const others = workspaces.filter(({ path }) => path !== cwd)
  const target = others.find(({ workspaceId }) => workspaceId === chosen)
  /** @param {'copy' | 'move'} how */
  const button = (how) =>
    h(Button, { off: !target || busy, onClick: () => session.relocate(how, chosen) }, t(how))
  const options = others.map(({ workspaceId, title, path }) => [workspaceId, `${title} · ${path}`])
  return h(
    'details',
    null,
    h('summary', null, t('relocate')),
    others.length > 0 &&
      h(
        'div',
        { className: 'dho-row' },
        h(Select, {
          'aria-label': t('workspace'),
          value: target ? chosen : '',
          options: [['', t('workspace.choose')], ...options],
          onChange: choose,
        }),
        button('copy'),
        button('move'),
      ),
    h('p', { className: 'dho-hint' }, t(others.length > 0 ? 'relocate.hint' : 'relocate.nowhere')),
  )
}
