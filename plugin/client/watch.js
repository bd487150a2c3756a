// Keeps the status of the shown session fresh, and follows a handoff to its successor.

import { CONFIG_ROW, ctx, isArchived, openSession, React, useSessionRows, useStore } from './page.js'

const UNFINISHED_POLL_MS = 250
const POLL_MS = 2000

/**
 * The status is asked for when DSH reports a change that bears on it. A stream of our own would take one
 * of the browser's six connections for each tab.
 * @param {import('./session.js').Session} session
 * @param {(key: string) => any} useProjection
 * @param {boolean} panelOpen
 */
export function useFreshStatus(session, useProjection, panelOpen) {
  const { status, problem } = useStore(session)
  const rows = useSessionRows()
  // A successor stops being blank when it gets its brief, whoever started the handoff.
  const started = Object.values(rows).filter((row) => !row.blank).length
  const context = JSON.stringify([useProjection('contextPressure'), useProjection('tokenUsage')])
  const { revision } = useStore(ctx.configForms.get(CONFIG_ROW))
  React.useEffect(() => {
    session.refresh()
  }, [session, started, rows[session.id]?.running, context, revision, panelOpen])

  const waitsForEngine = Boolean(problem)
  const pollMs =
    status?.unfinished && !problem ? UNFINISHED_POLL_MS : (panelOpen || waitsForEngine) && POLL_MS
  React.useEffect(() => {
    const timer = pollMs ? setInterval(() => session.refresh(), pollMs) : undefined
    return () => clearInterval(timer)
  }, [session, pollMs])
}

/**
 * Only a handoff that happens while the session is shown is followed. So a reload, a later visit and a
 * session in the background never move the tab.
 * @param {import('./session.js').Session} session
 */
export function useFollowedHandoff(session) {
  React.useEffect(() => {
    let shown = true
    /** @type {string | null | undefined} Undefined until a status has come since the session was opened. */
    let known
    const stale = session.getSnapshot().status
    const unsubscribe = session.subscribe(() => {
      const { status } = session.getSnapshot()
      if (!status || status === stale) return
      const before = known
      const { successor, autoOpen } = status
      known = successor?.handoffId ?? null
      if (!successor || before === undefined || before === known) return
      session.set({ error: undefined }) // The engine has finished, after a crash, what seemed to fail.
      if (autoOpen) openSession(successor.sessionId, () => shown)
    })
    const leave = () => {
      shown = false
      unsubscribe()
    }
    // Where a move has to change the id, the source is archived, and DSH then closes it at once.
    return () => void (isArchived(session.id) ? session.refresh().then(leave) : leave())
  }, [session])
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
