// JSON-RPC with one engine process, a message a line.

import { Failure, messageOf, phraseOf } from './failure.js'

const TICK_MS = 1000
// Counted in ticks, not by the clock, so that a laptop's sleep is not taken for a frozen engine.
const SILENT_TICKS = 15

/**
 * node:readline is no use here: it also breaks lines at U+2028.
 * @param {import('node:stream').Readable} stream
 * @param {(line: string) => void} onLine
 */
export function eachLine(stream, onLine) {
  let held = ''
  stream.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
    const lines = text.split('\n')
    lines[0] = held + lines[0]
    held = lines.pop() ?? ''
    lines.forEach(onLine)
  })
}

export class Peer {
  /** @type {Map<number, { resolve: (value: any) => void, reject: (error: Error) => void }>} */
  #waiting = new Map()
  /** @type {Set<Promise<void>>} */
  #serving = new Set()
  #gone = new AbortController()
  #nextId = 1
  #silentTicks = 0
  #child
  #serve
  #watchdog

  /**
   * @param {import('node:child_process').ChildProcessWithoutNullStreams} child
   * @param {(method: string, params: any, engineGone: AbortSignal) => unknown} serve
   */
  constructor(child, serve) {
    this.#child = child
    this.#serve = serve
    child.stdin.on('error', () => {}) // The exit that follows says it all.
    eachLine(child.stdout, (line) => this.#receive(line))
    this.#watchdog = setInterval(() => this.#checkAlive(), TICK_MS).unref()
  }

  /**
   * @param {string} method
   * @param {unknown} params
   * @returns {Promise<any>}
   */
  request(method, params) {
    return new Promise((resolve, reject) => {
      const id = this.#nextId++
      this.#send({ id, method, params })
      this.#waiting.set(id, { resolve, reject })
    })
  }

  /**
   * Operations under way end first, so that no session goes on beside a half-done one.
   * @param {Error} error What unanswered requests fail with.
   */
  async close(error) {
    clearInterval(this.#watchdog)
    this.#gone.abort(error)
    await Promise.all(this.#serving)
    for (const { reject } of this.#waiting.values()) reject(error)
    this.#waiting.clear()
  }

  /** @param {object} fields */
  #send(fields) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...fields })}\n`)
  }

  /** @param {string} line */
  #receive(line) {
    this.#silentTicks = 0
    let message
    try {
      message = JSON.parse(line)
    } catch {
      return // Python start-up hooks can print to stdout.
    }
    if (message?.method) {
      const served = this.#answer(message).finally(() => this.#serving.delete(served))
      this.#serving.add(served)
      return
    }
    const waiting = this.#waiting.get(message?.id)
    this.#waiting.delete(message?.id)
    if (message?.error) waiting?.reject(new Failure(message.error.message, message.error.data[1]))
    else waiting?.resolve(message.result)
  }

  /** @param {{ id: number, method: string, params: unknown }} request */
  async #answer({ id, method, params }) {
    try {
      this.#send({ id, result: (await this.#serve(method, params, this.#gone.signal)) ?? null })
    } catch (error) {
      this.#send({ id, error: { code: -32000, message: messageOf(error), data: phraseOf(error) } })
    }
  }

  #checkAlive() {
    if (this.#waiting.size === 0) return
    if (++this.#silentTicks > SILENT_TICKS) this.#child.kill('SIGKILL')
    else this.request('ping', null).catch(() => {})
  }
}
