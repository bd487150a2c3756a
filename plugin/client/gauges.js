// The bars, the reason for the level and the plot. Every figure is the engine's.

import { call, useRequest } from './api.js'
import { h, short, t } from './page.js'

const MARKED_LEVELS = ['watch', 'recommended', 'urgent']
// Leaves room after the last threshold, so that being past it shows.
const HEADROOM = 1.12
const PLOT = { width: 300, height: 40 }

/** @param {number} share */
const percent = (share) => `${Math.min(share, 1) * 100}%`

/** @param {{ bar: import('./types.js').Bar }} props */
function Bar({ bar: { name, value, thresholds, level } }) {
  const figure = name === 'context' ? `${short(value)} tokens` : String(value)
  const end = Math.max(...thresholds) * HEADROOM
  const marks = thresholds.map((at, index) => `${t(`level.${MARKED_LEVELS[index]}`)} ${short(at)}`)
  return h(
    'div',
    { className: 'dho-bar', 'data-level': level },
    h('div', { className: 'dho-spread', 'aria-hidden': true }, t(`bar.${name}`), h('b', null, figure)),
    h(
      'div',
      {
        className: 'dho-track',
        role: 'progressbar',
        'aria-label': t(`bar.${name}`),
        'aria-valuenow': value,
        'aria-valuemax': Math.max(value, ...thresholds),
        'aria-valuetext': [figure, ...marks].join('; '),
      },
      h('div', { className: 'dho-fill', style: { width: percent(value / end) } }),
      thresholds.map((at, index) =>
        h(
          'span',
          { key: index, className: 'dho-mark', title: marks[index], style: { left: percent(at / end) } },
          short(at),
        ),
      ),
    ),
  )
}

/** @param {{ history: [number, number][] }} props */
function Plot({ history }) {
  const { width, height } = PLOT
  const [firstStep, lastStep] = [history[0][0], history[history.length - 1][0]]
  const peak = Math.max(1, ...history.map(([, tokens]) => tokens))
  const line = history
    .map(([step, tokens]) => [
      ((step - firstStep) / (lastStep - firstStep)) * width,
      height * (1 - tokens / peak),
    ])
    .join(' ')
  const caption = t('plot', { steps: lastStep, peak: short(peak) })
  return h(
    'div',
    { className: 'dho-plot', role: 'img', 'aria-label': caption },
    h(
      'svg',
      { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: 'none' },
      h('polygon', { points: `0,${height} ${line} ${width},${height}` }),
      h('polyline', { points: line }),
    ),
    h('div', { className: 'dho-hint' }, caption),
  )
}

/** @param {{ sessionId: string, status: import('./types.js').Status }} props */
export function Gauges({ sessionId, status: { level, bars, cause, history } }) {
  const saving = useRequest(() => call('saving', { sessionId }), [sessionId, history.at(-1)?.[0]]).value
  const alike = cause.value !== cause.threshold && short(cause.value) === short(cause.threshold)
  const figure = alike ? (/** @type {number} */ count) => count.toLocaleString('en') : short
  const reason = t(`cause.${cause.name}`, { value: figure(cause.value) })
  const why = cause.heldBelow ? 'why.heldBack' : `why.${level}`
  return h(
    'section',
    null,
    h(
      'p',
      null,
      t(why, { reason, threshold: figure(cause.threshold), context: short(cause.heldBelow ?? 0) }),
    ),
    bars.map((bar) => h(Bar, { key: bar.name, bar })),
    history.length > 1 && h(Plot, { history }),
    h(
      'p',
      { className: 'dho-saving' },
      saving &&
        t(saving.freed ? 'frees' : 'freesNothing', {
          freed: short(saving.freed),
          start: short(saving.startsWith),
        }),
    ),
  )
}
