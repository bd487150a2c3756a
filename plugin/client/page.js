// What DSH's page lends to the plugin. It is set once, before anything is drawn.

export const NAMESPACE = 'handoff'
export const CONFIG_ROW = 'handoff'

/** @type {any} */
export let ctx
/** @type {typeof import('react')} */
export let React
/** @type {(key: string, values?: Record<string, unknown>) => string} */
export let t

/**
 * @param {any} context
 * @param {typeof import('react')} react
 */
export function adopt(context, react) {
  ctx = context
  React = react
  t = ctx.locale.bind(NAMESPACE)
}

/**
 * @param {string | import('react').FunctionComponent<any>} type
 * @param {Record<string, unknown> | null} [props]
 * @param {...import('react').ReactNode} children
 */
export function h(type, props, ...children) {
  return React.createElement(type, props, ...children)
}

/**
 * @template T
 * @param {{ subscribe(listener: () => void): () => void, getSnapshot(): T }} store
 */
export function useStore(store) {
  const subscribe = React.useCallback(
    (/** @type {() => void} */ listener) => store.subscribe(listener),
    [store],
  )
  return React.useSyncExternalStore(subscribe, () => store.getSnapshot())
}

/**
 * Picks the page's language from text that the engine or the host half sent.
 * @param {import('./types.js').Phrase} phrase
 */
export function say([en, zh]) {
  return t('language') === 'zh' ? zh : en
}

/**
 * Calls `tick` at intervals, while the tab is in sight.
 * @param {() => unknown} tick
 * @param {number | false} everyMs
 */
export function useInterval(tick, everyMs) {
  React.useEffect(() => {
    const timer = everyMs ? setInterval(() => document.hidden || tick(), everyMs) : undefined
    return () => clearInterval(timer)
  }, [tick, everyMs])
}

/**
 * DSH's rows of its sessions, archived ones included.
 * @returns {Record<string, { title?: string, cwd?: string, blank: boolean, running: boolean, origin?: string }>}
 */
export function useSessionRows() {
  return useStore(ctx.sessions.list).byId
}

/** @param {string} sessionId */
export function isArchived(sessionId) {
  return ctx.workspaces.list.getSnapshot().archivedSessionIds.includes(sessionId)
}

/**
 * A session's row, if DSH can open the session.
 * @param {string} [sessionId]
 */
export function useOpenableRow(sessionId) {
  const rows = useSessionRows()
  useStore(ctx.workspaces.list)
  return sessionId && !isArchived(sessionId) ? rows[sessionId] : undefined
}

/**
 * @param {string} sessionId
 * @param {() => boolean} [stillWanted]
 */
export async function openSession(sessionId, stillWanted = () => true) {
  if (!ctx.sessions.list.getSnapshot().byId[sessionId]) await ctx.sessions.refresh()
  if (stillWanted()) ctx.uiWorkspace.openSession(sessionId)
}

/**
 * Shows a file in DSH's right sidebar.
 * @param {string} sessionId
 * @param {string} path
 */
export function openFile(sessionId, path) {
  const segments = [sessionId, ...path.split(/[\\/]/)].map(encodeURIComponent)
  ctx.sidebarRight.openResource(`dsh-resource://file/session/${segments.join('/')}`)
}

const compact = new Intl.NumberFormat('en', {
  notation: 'compact',
  maximumSignificantDigits: 3,
  roundingMode: 'trunc',
})

/**
 * Rounds down, so that a figure never seems to have reached a threshold. DSH writes 128K in Chinese too.
 * @param {number} count
 */
export function short(count) {
  return compact.format(count)
}
