// The settings form on the plugin's page, built from the engine's schema. The engine judges every value.

import { call, Failure, useRequest } from './api.js'
import { inline } from './brief-text.js'
import { Button, Select, Switch, TextInput } from './controls.js'
import { CONFIG_ROW, ctx, h, React, say, t, useStore } from './page.js'
import { Notice } from './progress.js'
import { EngineTrouble, useEngine } from './set-up.js'

/** @typedef {{ type?: string, enum?: string[], default: unknown }} Schema */
/** @typedef {Record<string, import('./types.js').Phrase>} Refusals What is wrong, by key. */
/** @typedef {{ state: 'saving' | 'saved' | 'refused' | 'failed', refusals?: Refusals, cause?: string }} Attempt */

/**
 * Text that is no number stays text, for the engine to refuse.
 * @param {Schema} schema
 * @param {unknown} entered
 */
function typed(schema, entered) {
  const isNumber =
    typeof schema.default === 'number' && String(entered).trim() && Number.isFinite(Number(entered))
  return isNumber ? Number(entered) : entered
}

/**
 * The browser counts a row under the sticky footer as in view.
 * @param {HTMLFormElement} form
 */
function revealFocusedRow(form) {
  /** @type {HTMLElement | null} */
  const row = form.querySelector('.dho-setting:has(:focus-visible)')
  if (!row) return
  row.style.scrollMarginBottom = `${2 * (form.querySelector('footer')?.offsetHeight ?? 0)}px`
  row.scrollIntoView({ block: 'nearest' })
}

/**
 * @param {{ name: string, schema: Schema, value: unknown, refusal?: import('./types.js').Phrase,
 *   disabled: boolean, onChange: (value: unknown) => void }} props
 */
function Setting({ name, schema, value, refusal, disabled, onChange }) {
  const id = React.useId()
  const described = { 'aria-describedby': `${id}refusal ${id}help`, 'aria-invalid': Boolean(refusal) }
  const shared = { id, name, disabled, onChange, ...described }
  const control = () => {
    if (schema.type === 'boolean') return h(Switch, { ...shared, on: value === true })
    if (!schema.enum) {
      return h(TextInput, { ...shared, value, inputMode: schema.type === 'string' ? 'text' : 'decimal' })
    }
    const options = schema.enum.map((option) => [option, t(`setting.${name}.${option}`)])
    // A bad value from the file is an option too, or the first good one could not be chosen.
    const fromFile = schema.enum.includes(String(value)) ? [] : [[String(value), String(value)]]
    return h(Select, { ...shared, value, options: [...options, ...fromFile] })
  }
  return h(
    'div',
    { className: 'dho-setting' },
    h(
      'div',
      null,
      h('label', { htmlFor: id }, t(`setting.${name}`)),
      h('code', null, name),
      h('p', { id: `${id}help`, className: 'dho-hint' }, t(`setting.${name}.help`)),
    ),
    control(),
    refusal && h('p', { id: `${id}refusal`, className: 'dho-refusal' }, inline(say(refusal))),
  )
}

/** @param {{ schemas: Record<string, Schema>, engineState?: string }} props */
function Form({ schemas, engineState }) {
  const form = ctx.configForms.get(CONFIG_ROW)
  const { value: saved, writable } = useStore(form)
  const [edits, setEdits] = React.useState(/** @type {Record<string, unknown>} */ ({}))
  const [attempt, setAttempt] = React.useState(/** @type {Attempt | undefined} */ (undefined))
  const element = React.useRef(/** @type {any} */ (null))
  const inFile = useRequest(
    async () => (engineState === 'running' ? call('checkSettings', saved) : {}),
    [JSON.stringify(saved), engineState],
  )
  /** @type {Refusals} */
  const refusals = attempt?.refusals ?? inFile.value ?? {}
  React.useEffect(() => {
    if (attempt?.state !== 'refused') return
    element.current.querySelector('[aria-invalid=true]')?.focus()
    revealFocusedRow(element.current)
  }, [attempt])

  const changes = Object.entries(edits)
    .map(([name, entered]) => /** @type {const} */ ([name, typed(schemas[name], entered)]))
    .filter(([name, value]) => value !== saved[name])

  /** All changes go together, because some settings are only valid as a pair. */
  async function save() {
    setAttempt({ state: 'saving', refusals })
    try {
      const refused = await call('checkSettings', { ...saved, ...Object.fromEntries(changes) })
      if (Object.keys(refused).length > 0) return setAttempt({ state: 'refused', refusals: refused })
      const operations = changes.map(([name, value]) => ({ op: 'set', path: [name], value }))
      if (!(await form.mutate(operations))) throw new Failure(t('settings.notWritten'))
      // What was typed meanwhile has not been saved.
      setEdits((now) =>
        Object.fromEntries(Object.entries(now).filter(([name, value]) => value !== edits[name])),
      )
      setAttempt({ state: 'saved' })
    } catch (error) {
      setAttempt({ state: 'failed', cause: /** @type {Failure} */ (error).message })
    }
  }

  const defaults = Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, schema.default]))
  const off = changes.length === 0 || attempt?.state === 'saving'
  const withoutRow = Object.keys(refusals).filter((key) => !(key in schemas))
  const trouble = [
    attempt?.state === 'failed' && t('settings.notSaved', { cause: attempt.cause }),
    Object.keys(refusals).length > 0 && t(attempt?.refusals ? 'settings.refused' : 'settings.notInEffect'),
    ...withoutRow.map((key) => `cordis.patch.yml: ${say(refusals[key])}`),
  ].filter(Boolean)
  return h(
    'form',
    {
      ref: element,
      className: 'dho dho-settings',
      'aria-label': t('settings'),
      onFocus: () => revealFocusedRow(element.current),
      onSubmit(/** @type {Event} */ event) {
        event.preventDefault()
        if (!off) save()
      },
    },
    Object.entries(schemas).map(([name, schema]) =>
      h(Setting, {
        key: name,
        name,
        schema,
        refusal: refusals[name],
        value: edits[name] ?? saved[name],
        disabled: !writable,
        onChange: (/** @type {unknown} */ value) => setEdits({ ...edits, [name]: value }),
      }),
    ),
    h(
      'footer',
      null,
      trouble.length > 0 && h(Notice, { tone: 'failed', text: trouble.join('\n') }),
      h(
        'div',
        { className: 'dho-row dho-end' },
        h(
          'span',
          { role: 'status' },
          attempt?.state === 'saved' && t(changes.length > 0 ? 'settings.changedSince' : 'settings.saved'),
          !writable && t('settings.readOnly'),
        ),
        h(Button, { off: !writable, onClick: () => setEdits(defaults) }, t('settings.defaults')),
        h(Button, { type: 'submit', look: 'primary', off }, t('settings.save')),
      ),
    ),
  )
}

/** What the plugin adds to its own page: the engine's set-up if that is needed, and the form. */
export function PluginPage() {
  const engine = useEngine()
  const saved = useStore(ctx.configForms.get(CONFIG_ROW)).value
  const { value: schemas, error, reload } = useRequest(() => call('schema'), [])
  return h(
    'div',
    { className: 'dho dho-plugin-page' },
    h(EngineTrouble, { engine }),
    error && h(Notice, { tone: 'failed', text: error.message }, h(Button, { onClick: reload }, t('retry'))),
    schemas && saved
      ? h(Form, { schemas, engineState: engine.state })
      : !error && h('p', { className: 'dho-hint' }, t('loading')),
  )
}
