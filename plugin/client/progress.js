// The look of something that is under way, and of how it ended.

import { inline } from './brief-text.js'
import { Button, SessionLink } from './controls.js'
import { h, t, useSessionRows } from './page.js'

/** @typedef {import('react').ReactNode} Node */

// For example "/handoff save: write this work's notes".
const USAGE_LINE = /^(\/handoff [^:]+): (.*)/
const SESSION_ID = /(session-[0-9a-f-]{36})(?![\w/\\-])/
const WARNING_SIGN = '⚠'

/**
 * For example 1:05.
 * @param {number} seconds
 */
function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`
}

/**
 * Cancel keeps its place at the end, whichever other buttons come and go.
 * @param {{ title: string, seconds: number, detail: Node, onCancel?: () => unknown, children?: Node }} props
 */
export function Progress({ title, seconds, detail, onCancel, children }) {
  return h(
    'div',
    { className: 'dho-progress' },
    h(
      'div',
      { role: 'status' },
      h('b', null, title),
      // A timer is not read out at each tick.
      h('span', { role: 'timer', className: 'dho-hint' }, clock(seconds)),
      h('p', null, detail),
    ),
    h(
      'div',
      { className: 'dho-row' },
      children,
      h(Button, { off: !onCancel, onClick: onCancel }, t('cancel')),
    ),
    h('div', { className: 'dho-working' }),
  )
}

/**
 * A message, with the buttons that answer it.
 * @param {{ tone: string, text: Node, children?: Node }} props
 */
export function Notice({ tone, text, children }) {
  return h(
    'div',
    { role: tone === 'failed' ? 'alert' : 'status', className: 'dho-notice', 'data-tone': tone },
    h('div', null, typeof text === 'string' ? inline(text) : text),
    children && h('div', { className: 'dho-row' }, children),
  )
}

/**
 * The engine's answer, a paragraph to a line, with a link in place of each session's id.
 * @param {{ text: string }} props
 */
export function Answer({ text }) {
  const rows = useSessionRows()
  return text.split('\n').map((line, key) => {
    const [, usage, purpose] = USAGE_LINE.exec(line) ?? []
    if (usage) return h('p', { key, className: 'dho-usage' }, h('code', null, usage), purpose)
    const parts = line
      .split(SESSION_ID)
      .map((part, index) =>
        index % 2 && rows[part]
          ? h(SessionLink, { key: index, link: { sessionId: part, title: rows[part].title } })
          : inline(part),
      )
    return h('p', { key, className: line.startsWith(WARNING_SIGN) ? 'dho-note' : undefined }, parts)
  })
}
