// The word under the composer, and the panel that it opens.

import { h, React, t, useSessionRows, useStore } from './page.js'
import { Panel } from './panel.js'
import { PreviewDialog } from './preview.js'
import { sessionOf } from './session.js'
import { useFreshDirectories } from './watch.js'

/** @typedef {{ sessionId: string, useWorkspaces: (pick: (all: any) => any) => any }} SlotProps */

/**
 * Tells the style sheet where the word is.
 * @param {HTMLElement} popover
 * @param {HTMLElement} word
 */
function place(popover, word) {
  const { top, right } = word.getBoundingClientRect()
  popover.style.setProperty('--dho-word-top', `${top}px`)
  popover.style.setProperty('--dho-word-right', `${right}px`)
}

/** @param {SlotProps} props */
function Entry({ sessionId, useWorkspaces }) {
  const session = sessionOf(sessionId)
  const { status, problem, starting, error, previewing } = useStore(session)
  const workspaces = useWorkspaces((all) => all.items)
  const [open, setOpen] = React.useState(false)
  const word = React.useRef(/** @type {any} */ (null))
  const popover = React.useRef(/** @type {any} */ (null))
  const id = React.useId()
  useFreshDirectories(workspaces)
  React.useEffect(() => void (open && session.refresh()), [open])

  React.useEffect(() => {
    const listening = new AbortController()
    const { signal } = listening
    const reposition = () => place(popover.current, word.current)
    const toggled = (/** @type {ToggleEvent} */ { newState }) => {
      reposition()
      setOpen(newState === 'open')
    }
    popover.current.addEventListener('beforetoggle', toggled, { signal })
    window.addEventListener('resize', reposition, { signal })
    return () => listening.abort()
  }, [])

  // A command's failure has its card in the chat.
  const failed = status?.ended?.outcome === 'failed' && status.ended.origin !== 'command'
  const byModel = !status?.successor && status?.unfinished
  const doing = !problem && (status?.underWay[0]?.kind ?? starting ?? byModel)
  const level = problem || error || (failed && !doing) ? 'problem' : status?.level
  return h(
    'div',
    // DSH stops a turn on Escape, which here only means to close the panel.
    {
      className: 'dho dho-dock',
      onKeyDown: (/** @type {KeyboardEvent} */ event) =>
        (open || previewing) && event.key === 'Escape' && event.stopPropagation(),
    },
    h(
      'button',
      {
        ref: word,
        type: 'button',
        className: 'dho-word',
        popovertarget: id,
        'data-level': level,
        'aria-haspopup': 'dialog',
        'aria-expanded': open,
        title: level && t(`level.${level}`),
      },
      t(doing ? `doing.${doing}` : 'word'),
    ),
    h(
      'div',
      { ref: popover, id, popover: 'auto', role: 'dialog', 'aria-label': t('title'), className: 'dho-panel' },
      open && h(Panel, { session, workspaces }),
    ),
    previewing &&
      h(PreviewDialog, {
        session,
        onClose() {
          session.set({ previewing: false })
          word.current.focus()
        },
      }),
  )
}

/** @param {SlotProps} props */
export function Dock(props) {
  const isSubagent = useSessionRows()[props.sessionId]?.origin === 'subagent'
  return isSubagent ? null : h(Entry, { ...props, key: props.sessionId })
}
