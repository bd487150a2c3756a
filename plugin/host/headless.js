// A headless run ends with its first session, and takes its exit code from that session's last turn. So a
// source there gets one more turn, with no model call, which lasts until the successor is done.

import { agentOf, lastEvent, optional, textOf } from './dsh.js'

/** @typedef {import('./dsh.js').Agent} Agent */

export class Headless {
  /** @type {Map<string, Agent>} The successor that each closing turn waits for, by its message. */
  #closingTurns = new Map()
  /** @type {WeakSet<object>} */
  #sources = new WeakSet()
  #ctx

  /** @param {import('./dsh.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
  }

  operations() {
    return /** @satisfies {import('./seam.js').SomeOperations} */ ({
      stayOpenFor: async ({ sessionId, successorId, message }) => {
        if (!this.#ctx.get('headlessStartup')) return
        const source = await agentOf(this.#ctx, sessionId)
        const successor = await agentOf(this.#ctx, successorId)
        if ([...this.#closingTurns.values()].includes(successor)) return
        this.#closingTurns.set(message.id, successor)
        this.#sources.add(source)
        source.followup(message)
      },
    })
  }

  /**
   * @param {import('./dsh.js').Step} step
   * @returns {Promise<import('./dsh.js').Decision | undefined>}
   */
  async intercept({ messages, signal }) {
    const successor = messages.map((message) => this.#closingTurns.get(message.id)).find(Boolean)
    if (!successor) return undefined
    signal.addEventListener('abort', () => successor.cancel(signal.reason), { once: true })
    await this.#workDone(successor)
    const answer = lastEvent(successor.session, 'assistant/message')
    // If it handed off in turn, the last of the chain has been printed.
    if (answer && !this.#sources.has(successor))
      this.#print(successor.session.id, textOf(answer.data.message))
    const completed = lastEvent(successor.session, 'turn/end')?.data.reason.kind === 'completed'
    return completed ? { kind: 'enter', messages: [] } : { kind: 'reject' }
  }

  /** @param {Agent} agent */
  async #workDone(agent) {
    let seq
    do {
      await agent.whenIdle()
      seq = agent.session.seq
      await optional(this.#ctx, 'subagents')?.waitForChildren(agent)
      // A goal starts its next round once the last is on disk.
      await this.#ctx.sessions.flush(agent.session)
      await new Promise(setImmediate)
    } while (agent.session.seq !== seq || agent.status !== 'idle' || this.#goalGoesOn(agent))
  }

  /** @param {Agent} agent */
  #goalGoesOn(agent) {
    const goal = optional(this.#ctx, 'goals')?.get(agent)
    return goal?.phase === 'active' && goal.activation === 'armed'
  }

  /**
   * @param {string} sessionId
   * @param {string} text
   */
  #print(sessionId, text) {
    const json = this.#ctx.get('headlessStartup').json
    process.stdout.write(`${json ? JSON.stringify({ type: 'handoff', sessionId, text }) : text}\n`)
  }
}
