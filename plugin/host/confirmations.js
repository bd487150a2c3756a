// Keeps a turn that only confirms a save or a load to that: it runs no tool, and gets no pressure note, so it sets
// off no handoff. The engine marks its message with `refuseTools`, which is what the model is told if it tries.

// The model is refused once, and has one more step in which to write its sentence.
const MAX_STEPS = 2

export class Confirmations {
  /** @type {WeakMap<import('./dsh.js').Agent, string>} */
  #refusals = new WeakMap()

  /** @param {import('./dsh.js').Context} ctx */
  constructor(ctx) {
    ctx.on(
      'tools/pre-execute',
      (/** @type {any} */ { agent }, /** @type {() => unknown} */ next) => {
        const reason = this.#refusals.get(agent)
        return reason ? { kind: 'deny', reason } : next()
      },
      { prepend: true },
    )
    ctx.on('agent/status', (/** @type {any} */ { agent, status }) => {
      if (status === 'idle') this.#refusals.delete(agent)
    })
  }

  /** @param {import('./dsh.js').Agent} agent */
  isConfirming(agent) {
    return this.#refusals.has(agent)
  }

  /**
   * @param {import('./dsh.js').Step} step
   * @returns {Promise<import('./dsh.js').Decision | undefined>}
   */
  async intercept({ agent, messages, step }) {
    const refusal = messages.find(({ source }) => source.refuseTools)?.source.refuseTools
    const typed = messages.some(({ source }) => source.kind === 'user')
    if (step === 1 || typed) this.#refusals.delete(agent)
    if (refusal && !typed) this.#refusals.set(agent, refusal)
    if (step <= MAX_STEPS || !this.isConfirming(agent)) return undefined
    // A rejected step discards what it took from the queue.
    for (const message of messages.toReversed()) agent.inbox.prepend('next-step', message)
    return { kind: 'reject' }
  }
}
