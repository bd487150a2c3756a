// An engine that is missing or down, and its set-up. The host half owns the set-up, so every tab shows it.

import { call, useRequest } from './api.js'
import { Button } from './controls.js'
import { h, say, t, useInterval } from './page.js'
import { Notice, Progress } from './progress.js'

const POLL_MS = 500

/** @typedef {ReturnType<typeof useEngine>} Engine */

/** The state of the engine and of its set-up, kept fresh. The host half answers without the engine. */
export function useEngine() {
  const { value, error, reload } = useRequest(() => call('engine'), [])
  useInterval(reload, POLL_MS)
  /** @type {Partial<import('./types.js').EngineStatus>} */
  const status = error ? { state: 'unreachable' } : { ...value }
  /** @param {'start' | 'setUp' | 'cancelSetUp'} route Whatever comes of it shows in the state. */
  const act = (route) => call(route).then(reload, reload)
  return { ...status, act }
}

/** @param {{ engine: Engine }} props */
export function SetUpProgress({ engine: { underWay, act } }) {
  if (!underWay) return null
  const { seconds, step, line } = underWay
  const detail = [t(`setUp.step${step}`), h('code', { key: 'line', className: 'dho-one-line' }, line)]
  return h(Progress, { title: t('setUp.title'), seconds, detail, onCancel: () => act('cancelSetUp') })
}

/** @param {{ engine: Engine }} props */
export function EngineTrouble({ engine }) {
  const { state, underWay, ended, act } = engine
  if (!state || (state === 'running' && !underWay)) return null
  const missing = state === 'missing' || Boolean(underWay)
  const trouble = missing ? 'missing' : state
  return h(
    'section',
    { className: 'dho dho-trouble', 'aria-label': t('engine') },
    h('p', { role: 'alert' }, t(`engine.${trouble}`)),
    h('p', { className: 'dho-hint' }, t(`engine.${trouble}.advice`)),
    missing &&
      ended &&
      h(Notice, { tone: ended.outcome === 'failed' ? 'failed' : 'plain', text: say(ended.text) }),
    h(SetUpProgress, { engine }),
    h(
      'div',
      { className: 'dho-row dho-end' },
      h(Button, { off: Boolean(underWay), onClick: () => act('start') }, t('checkAgain')),
      missing &&
        h(Button, { look: 'primary', off: Boolean(underWay), onClick: () => act('setUp') }, t('setUp')),
    ),
  )
}
