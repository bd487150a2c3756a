// Keeps what the page shows of a session fresh.

import { CONFIG_ROW, ctx, React, useInterval, useSessionRows, useStore } from './page.js'
import { isBusy } from './session.js'

const BUSY_POLL_MS = 250
const POLL_MS = 2000

/**
 * The status is asked for when DSH reports a change that bears on it, and at intervals while things are
 * changing. Else only the engine's revision is, since the status may have to read the session from disk.
 * A stream of our own would take one of the browser's six connections for each tab.
 * @param {import('./session.js').Session} session
 * @param {(key: string) => any} useProjection
 */
export function useFreshStatus(session, useProjection) {
  const state = useStore(session)
  const rows = useSessionRows()
  // A successor stops being blank when it gets its brief, whoever started the handoff.
  const started = Object.values(rows).filter((row) => !row.blank).length
  const context = JSON.stringify([useProjection('contextPressure'), useProjection('tokenUsage')])
  const { revision } = useStore(ctx.configForms.get(CONFIG_ROW))
  React.useEffect(() => {
    session.refresh()
  }, [session, started, rows[session.id]?.running, context, revision])
  const changing = !state.problem && (isBusy(state) || state.status?.unfinished)
  const look =
    state.problem || changing || rows[session.id]?.running ? session.refresh : session.refreshIfChanged
  useInterval(look, changing ? BUSY_POLL_MS : POLL_MS)
}

/**
 * DSH's page never updates the directory of a session that it has listed, and a move changes it.
 * @param {import('./relocate.js').Workspace[]} workspaces
 */
export function useFreshDirectories(workspaces) {
  const rows = useSessionRows()
  const moved = workspaces
    .flatMap(({ path, sessionIds }) => sessionIds.filter((id) => rows[id] && rows[id].cwd !== path))
    .join()
  React.useEffect(() => {
    if (moved) ctx.sessions.refresh()
  }, [moved])
}
