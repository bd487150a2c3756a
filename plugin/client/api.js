// Calls to the host half and to DSH.

import { React, say, t } from './page.js'

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {'running' | 'down' | 'missing' | 'unreachable'} [engine]
   */
  constructor(message, engine = 'running') {
    super(message)
    this.engine = engine
  }
}

/**
 * @param {string} name A route of plugin/host/panel.js.
 * @param {unknown} [params]
 * @returns {Promise<any>} Rejects with a Failure.
 */
export async function call(name, params = null) {
  const request = {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'content-language': t('language') },
    body: JSON.stringify(params),
  }
  const answer = await fetch(`api/handoff/${name}`, request)
    .then((response) => response.json())
    .catch(() => Promise.reject(new Failure(t('engine.unreachable'), 'unreachable')))
  if ('error' in answer) throw new Failure(say(answer.phrase), answer.engine)
  return answer.value
}

/**
 * The value of one of DSH's own remote calls.
 * @param {Promise<any>} pending
 */
export async function remote(pending) {
  const answer = await pending
  if (!answer.ok) throw new Failure(answer.error.message)
  return answer.value
}

/**
 * Loads a value, again when `reloadOn` changes or `reload` is called. The last answer stays meanwhile.
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} reloadOn
 */
export function useRequest(load, reloadOn) {
  const [answer, setAnswer] = React.useState(/** @type {{ value?: T, error?: Failure }} */ ({}))
  const [attempt, setAttempt] = React.useState(0)
  const waiting = React.useRef(false)
  React.useEffect(() => {
    let wanted = true
    waiting.current = true
    load()
      .then(
        (value) => ({ value }),
        (error) => ({ error }),
      )
      .then((loaded) => {
        if (!wanted) return
        waiting.current = false
        setAnswer(loaded)
      })
    return () => {
      wanted = false
    }
  }, [...reloadOn, attempt])
  const reload = React.useCallback(() => void (waiting.current || setAttempt((count) => count + 1)), [])
  return { ...answer, reload }
}
