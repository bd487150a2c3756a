// Keeps the Python engine running for as long as the plugin is loaded.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { Failure, messageOf } from './failure.js'
import { locateEngine } from './locate.js'
import { eachLine, Peer } from './peer.js'

const FIRST_RETRY_MS = 50
const LAST_RETRY_MS = 30_000
export const STOPPED = new Failure(
  'The handoff engine stopped or did not answer, and is being restarted. This session is unharmed. Try again; ' +
    'that makes no second handoff. If it keeps happening, run `dsh-handoff doctor`.',
  '交接引擎已停止或没有响应，正在重启。本会话不受影响。可以重试，不会产生第二次交接。如果反复出现，请运行 `dsh-handoff doctor`。',
)

export class Engine {
  /** @type {Record<string, (params: any, engineGone: AbortSignal) => unknown>} What the engine may ask. */
  operations = {}
  onStart = async () => {}
  onExit = () => {}
  /** @type {string} */
  home
  /** @type {Peer | undefined} */
  #peer
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child
  /** @type {Promise<void> | undefined} */
  #starting
  #closing = Promise.resolve()
  /** @type {string[] | undefined} */
  #command
  /** @type {NodeJS.Timeout | undefined} */
  #retry
  #retryMs = FIRST_RETRY_MS
  #ctx
  stopped = false
  /** Whether no engine was found, as against one that is down. */
  missing = false

  /** @param {import('./dsh.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    this.home = ctx.get('profileContext')?.home ?? process.env.DSH_HOME ?? join(homedir(), '.dsh')
  }

  /** Whether it runs, or is about to. */
  get expected() {
    return Boolean(this.#peer ?? this.#starting)
  }

  get state() {
    if (this.missing) return 'missing'
    return this.expected ? 'running' : 'down'
  }

  start() {
    this.#started().catch((error) => this.warn(messageOf(error)))
  }

  async stop() {
    this.stopped = true
    clearTimeout(this.#retry)
    const child = this.#child
    if (child?.kill('SIGKILL')) await once(child, 'close')
  }

  /**
   * Starts the engine first if it is down.
   * @param {string} method
   * @param {unknown} params
   */
  async request(method, params) {
    await this.#closing
    if (!this.#peer) await this.#started()
    if (!this.#peer) throw STOPPED
    return this.#peer.request(method, params)
  }

  /**
   * For news that a later engine can do without.
   * @param {string} method
   * @param {unknown} params
   */
  tell(method, params) {
    this.#peer?.request(method, params).catch(() => {})
  }

  /** @param {string} text */
  warn(text) {
    this.#ctx.logger.warn('dsh-handoff: %s', text)
    // Once it has started, DSH prints nothing of its own log.
    console.error('dsh-handoff: %s', text)
  }

  #started() {
    this.#starting ??= this.#spawn().finally(() => (this.#starting = undefined))
    return this.#starting
  }

  async #spawn() {
    clearTimeout(this.#retry)
    try {
      this.#command ??= await locateEngine(this.home)
    } finally {
      this.missing = !this.#command
    }
    if (this.stopped || this.#peer) return
    const [program, ...args] = this.#command
    // The whole environment, unlike DSH's own children: the engine can only remove secrets that it knows.
    const env = { ...process.env, DSH_HOME: this.home }
    const child = spawn(program, args, { cwd: this.home, env, windowsHide: true })
    const peer = new Peer(child, (method, params, engineGone) =>
      this.#ctx.agents.withoutInitiator(() => this.operations[method](params, engineGone)),
    )
    const startedAt = Date.now()
    this.#child = child
    this.#peer = peer
    eachLine(child.stderr, (line) => this.warn(line))
    child.on('error', (error) => {
      this.#command = undefined
      this.warn(`the engine could not be started: ${error.message}`)
    })
    child.on('close', () => this.#exited(peer, startedAt))
    this.onStart().catch((error) => this.warn(messageOf(error)))
  }

  /**
   * @param {Peer} peer
   * @param {number} startedAt
   */
  #exited(peer, startedAt) {
    this.#peer = this.#child = undefined
    this.#closing = peer.close(STOPPED).then(() => {
      this.onExit()
      if (this.stopped) return
      if (Date.now() - startedAt > LAST_RETRY_MS) this.#retryMs = FIRST_RETRY_MS
      this.warn(`the engine stopped; restarting it in ${this.#retryMs} ms`)
      this.#retry = setTimeout(() => this.start(), this.#retryMs).unref()
      this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS)
    })
  }
}
