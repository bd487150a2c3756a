// The look of something that is under way, and of how it ended.

import { inline } from './brief-text.js'
import { Button } from './controls.js'
import { h, t } from './page.js'

/** @typedef {import('react').ReactNode} Node */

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
 * @param {{ tone: 'failed' | 'warning' | 'plain', text: Node, children?: Node }} props
 */
export function Notice({ tone, text, children }) {
  return h(
    'div',
    { role: tone === 'failed' ? 'alert' : 'status', className: 'dho-notice', 'data-tone': tone },
    h('div', null, typeof text === 'string' ? inline(text) : text),
    children && h('div', { className: 'dho-row' }, children),
  )
}
