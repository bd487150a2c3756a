// Taking the tab to a session's successor, unless that would take it from under the user's hands.

import { isArchived, openSession, React } from './page.js'
import { sessionOf } from './session.js'

const COMPOSER = '[data-composer-seat] [contenteditable]'

/**
 * Text that an input method is still composing counts, since it is read from the page.
 * @param {import('./session.js').State} state
 */
function userIsBusy({ passedOverBy, previewing, starting }) {
  const composer = document.querySelector(COMPOSER)
  const text = composer?.textContent?.trim()
  // A command stays in the composer until it is answered.
  const hasText = Boolean(text) && !text?.startsWith('/handoff')
  if (passedOverBy || (hasText && composer?.contains(document.activeElement))) return true
  return !starting && (hasText || Boolean(previewing))
}

/**
 * Only a handoff that happens while the session is shown is followed. So a reload, a later visit and a
 * session in the background never move the tab.
 * @param {import('./session.js').Session} session
 */
export function useFollowedHandoff(session) {
  React.useEffect(() => {
    let shown = true
    /** @type {string | null | undefined} The last handoff seen. Undefined until the first status. */
    let known = session.justFollowed ? null : undefined
    session.justFollowed = false
    const stale = session.getSnapshot().status

    /** @param {string} successorId */
    function follow(successorId) {
      const { starting } = session.getSnapshot()
      openSession(successorId, () => {
        const busy = userIsBusy({ ...session.getSnapshot(), starting })
        session.set({ stayedForUser: busy })
        sessionOf(successorId).justFollowed = shown && !busy
        return shown && !busy
      })
    }

    const unsubscribe = session.subscribe(() => {
      const { status } = session.getSnapshot()
      if (!status || status === stale) return
      const before = known
      const { successor, autoOpen } = status
      known = successor?.handoffId ?? null
      if (!successor || before === undefined || before === known) return
      session.set({ error: undefined }) // The engine has finished, after a crash, what seemed to fail.
      if (autoOpen) follow(successor.sessionId)
    })
    const leave = () => {
      shown = false
      unsubscribe()
      session.set({ stayedForUser: false, previewing: false })
    }
    // Where a move has to change the id, the source is archived, and DSH then closes it at once.
    return () => void (isArchived(session.id) ? session.refresh().then(leave) : leave())
  }, [session])
}
