// Small parts that several views share. DSH's own are private to it, so these only match their look.

import { h, openSession, React, t, useOpenableRow } from './page.js'

/** The first click may take its button away, and the second must not press what has come in its place. */
function ignoreSecondClick() {
  const ignore = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2) return
    event.preventDefault()
    event.stopPropagation()
    ignoreSecondClick()
  }
  window.addEventListener('click', ignore, { capture: true, once: true })
}

/**
 * A button that cannot be used stays focusable, so that the keyboard keeps its place during an action.
 * @param {{ look?: 'primary' | 'link', off?: boolean, onClick?: () => unknown, children: string }} props
 */
export function Button({ look, off, onClick, ...rest }) {
  const className = `dho-button${look ? ` dho-${look}` : ''}`
  return h('button', {
    type: 'button',
    className,
    'aria-disabled': off,
    onClick() {
      ignoreSecondClick()
      if (!off) onClick?.()
    },
    ...rest,
  })
}

/** @param {{ on: boolean, onChange: (on: boolean) => unknown }} props */
export function Switch({ on, onChange, ...rest }) {
  const onClick = () => onChange(!on)
  return h('button', {
    type: 'button',
    role: 'switch',
    className: 'dho-switch',
    'aria-checked': on,
    onClick,
    ...rest,
  })
}

/** @param {{ label: string, control: (id: string) => import('react').ReactNode }} props */
export function Field({ label, control }) {
  const id = React.useId()
  return h('div', { className: 'dho-field' }, h('label', { htmlFor: id }, label), control(id))
}

/** @param {{ options: [value: string, label: string][], onChange: (value: string) => void }} props */
export function Select({ options, onChange, ...rest }) {
  return h(
    'select',
    { className: 'dho-input', onChange: (/** @type {any} */ event) => onChange(event.target.value), ...rest },
    options.map(([value, label]) => h('option', { key: value, value }, label)),
  )
}

/** @param {{ tag?: string, onChange: (value: string) => void }} props */
export function TextInput({ tag = 'input', onChange, ...rest }) {
  const changed = (/** @type {any} */ event) => onChange(event.target.value)
  return h(tag, { className: 'dho-input', autoComplete: 'off', onChange: changed, ...rest })
}

/**
 * A session by its title: a button if DSH can open it, and plain text if it is gone or another agent's.
 * @param {{ link: import('./types.js').Link }} props
 */
export function SessionLink({ link }) {
  const row = useOpenableRow(link.sessionId)
  const title = row?.title || link.title || t('untitled')
  if (row) return h(Button, { look: 'link', onClick: () => openSession(link.sessionId) }, title)
  return h(
    'span',
    null,
    t('elsewhere', { title, where: [link.agent, t('gone')].filter(Boolean).join(' · ') }),
  )
}
