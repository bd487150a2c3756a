// Stops a session between two steps, or keeps it idle, for as long as the engine asks.

import { agentOf } from './dsh.js'
import { Failure } from './failure.js'

/** @typedef {import('./dsh.js').Agent} Agent */

/** All the holds on one agent. */
class Gate {
  /** @type {Map<number, PromiseWithResolvers<false>>} Each resolves if its holder stops waiting. */
  tokens = new Map()
  /** @type {PromiseWithResolvers<void>} */
  reached = Promise.withResolvers()
  /** @type {PromiseWithResolvers<void>} */
  opened = Promise.withResolvers()
  cancelled = new AbortController()
  endTurn = false
  /** How long it stays shut once its engine has died, for the next to take it over. */
  graceMs = 0

  /**
   * Returns when the engine lets go, or the turn is aborted.
   * @param {AbortSignal} signal
   */
  async stopAt(signal) {
    if (signal.aborted) return
    this.reached.resolve()
    await new Promise((resolve) => {
      signal.addEventListener('abort', () => resolve(this.abortedFor(signal.reason)), { once: true })
      this.opened.promise.then(resolve)
    })
  }

  /** @param {{ kind: string } | undefined} reason */
  abortedFor(reason) {
    if (reason?.kind !== 'user') return
    this.cancelled.abort()
    this.reached.resolve()
  }
}

export class Holds {
  /** @type {Map<Agent, Gate>} */
  #gates = new Map()
  #nextToken = 1
  #ctx

  /** @param {import('./dsh.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    ctx.on('agent/turn-stopping', (/** @type {import('./dsh.js').Step} */ { agent, signal }) =>
      this.#gates.get(agent)?.stopAt(signal),
    )
    ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ event) => {
      if (event.type === 'turn/end')
        this.#gates.get(ctx.agents.get(session.id))?.abortedFor(event.data.reason.reason)
    })
    // A turn that fails passes neither hook.
    ctx.on('agent/status', (/** @type {any} */ { agent, status }) => {
      const gate = this.#gates.get(agent)
      if (gate && status === 'idle') queueMicrotask(() => this.#keepIdle(agent, gate))
    })
    ctx.on('agent/disposed', (/** @type {any} */ { agent }) => this.#gates.get(agent)?.reached.resolve())
  }

  operations() {
    return /** @satisfies {import('./seam.js').SomeOperations} */ ({
      hold: async ({ sessionId }) => {
        const agent = await agentOf(this.#ctx, sessionId)
        const standing = this.#gates.get(agent)
        const gate = standing ?? new Gate()
        this.#gates.set(agent, gate)
        const token = this.#nextToken++
        gate.tokens.set(token, Promise.withResolvers())
        if (!standing) this.#keepIdle(agent, gate)
        return token
      },
      awaitStop: async ({ token }, engineGone) => {
        const [, gate] = this.#find(token)
        engineGone.addEventListener('abort', () => gate.reached.resolve(), { once: true })
        const stopped = gate.reached.promise.then(() => !gate.cancelled.signal.aborted)
        return Promise.race([gate.tokens.get(token)?.promise ?? false, stopped])
      },
      stopWaiting: ({ token }) => {
        for (const gate of this.#gates.values()) gate.tokens.get(token)?.resolve(false)
      },
      release: ({ token, endTurn }) => {
        const [agent, gate] = this.#find(token)
        gate.endTurn ||= endTurn
        gate.tokens.delete(token)
        this.#openIfFree(agent, gate)
      },
    })
  }

  /** @param {number} token */
  cancellation(token) {
    return this.#find(token)[1].cancelled.signal
  }

  /**
   * @param {Agent} agent
   * @param {number} graceMs
   */
  outliveEngine(agent, graceMs) {
    const gate = this.#gates.get(agent)
    if (gate) gate.graceMs = graceMs
  }

  releaseAll() {
    for (const [agent, gate] of this.#gates) {
      gate.tokens.clear()
      if (gate.graceMs) setTimeout(() => this.#openIfFree(agent, gate), gate.graceMs).unref()
      else this.#openIfFree(agent, gate)
    }
  }

  /**
   * @param {Agent} agent
   * @param {Gate} gate
   */
  #openIfFree(agent, gate) {
    if (gate.tokens.size > 0 || this.#gates.get(agent) !== gate) return
    this.#gates.delete(agent)
    gate.opened.resolve()
  }

  /**
   * @param {import('./dsh.js').Step} step
   * @returns {Promise<import('./dsh.js').Decision | undefined>}
   */
  async intercept({ agent, messages, signal }) {
    const gate = this.#gates.get(agent)
    if (!gate) return undefined
    // The step has taken these out of the queue. They wait in it, where they are safe and can be moved.
    // A goal round is the exception: DSH makes it again, and takes its removal for a cancellation.
    const waiting = messages.filter((message) => message.source.kind !== 'goal')
    for (const message of waiting.toReversed()) agent.inbox.prepend('next-step', message)
    await gate.stopAt(signal)
    if (gate.endTurn || signal.aborted) return { kind: 'reject' }
    const gone = waiting.filter((message) => !agent.inbox.remove(message.id))
    messages.splice(0, Infinity, ...messages.filter((message) => !gone.includes(message)))
    return undefined
  }

  /**
   * @param {Agent} agent
   * @param {Gate} gate
   */
  #keepIdle(agent, gate) {
    if (this.#gates.get(agent) !== gate || agent.status !== 'idle') return
    try {
      agent.runMaintenance((/** @type {AbortSignal} */ signal) => gate.stopAt(signal))
    } catch {
      // Other maintenance, such as /compact, is under way.
      agent.whenIdle().then(() => this.#keepIdle(agent, gate))
    }
  }

  /** @param {number} token */
  #find(token) {
    const found = [...this.#gates].find(([, gate]) => gate.tokens.has(token))
    if (!found) throw new Failure('The session is no longer held.', '本会话已不再处于暂停状态。')
    return found
  }
}
