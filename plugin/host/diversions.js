// Takes the results of a retired session's jobs and subagents to the engine, without waking that session.

import { setTimeout as sleep } from 'node:timers/promises'
import { agentOf, required, textOf } from './dsh.js'
import { messageOf } from './failure.js'

const LONGEST_WAIT_MS = 2 ** 31 - 1
const RETRY_MS = [200, 1000, 5000, 30_000, 60_000]

export class Diversions {
  /** @type {WeakMap<object, Set<string>>} The diverted jobs and subagents of each agent. */
  #diverted = new WeakMap()
  #unloaded = new AbortController()
  #ctx
  #engine

  /**
   * @param {import('./dsh.js').Context} ctx
   * @param {import('./engine.js').Engine} engine
   */
  constructor(ctx, engine) {
    this.#ctx = ctx
    this.#engine = engine
    ctx.effect(() => () => this.#unloaded.abort())
  }

  operations() {
    return /** @satisfies {import('./seam.js').SomeOperations} */ ({
      divert: async ({ sessionId, jobIds, subagentIds }) => {
        const agent = await agentOf(this.#ctx, sessionId)
        const diverted = this.#diverted.get(agent) ?? new Set()
        this.#diverted.set(agent, diverted)
        for (const jobId of jobIds) {
          if (!diverted.has(jobId)) this.#awaitJob(sessionId, jobId).catch(() => {}) // It went with its session.
        }
        for (const id of [...jobIds, ...subagentIds]) diverted.add(id)
      },
    })
  }

  /**
   * Only the diverted messages are taken out, since a person may have typed beside them.
   * @param {import('./dsh.js').Step} step
   * @returns {Promise<import('./dsh.js').Decision | undefined>}
   */
  async intercept({ agent, messages, step }) {
    const diverted = this.#diverted.get(agent)
    const taken = messages.filter((message) => diverted?.has(message.source.senderSessionId))
    if (taken.length === 0) return undefined
    for (const message of taken) {
      messages.splice(messages.indexOf(message), 1)
      this.#forward(agent.session.id, {
        key: message.id,
        sender: message.source.senderSessionId,
        text: textOf(message),
      })
    }
    return step === 1 && messages.length === 0 ? { kind: 'enter', messages } : undefined
  }

  /**
   * DSH sends no notice for a job that somebody awaits.
   * @param {string} sessionId
   * @param {string} jobId
   */
  async #awaitJob(sessionId, jobId) {
    const jobs = required(this.#ctx, 'jobs')
    await jobs.wait(jobId, LONGEST_WAIT_MS, sessionId, this.#unloaded.signal)
    const { lossy, chunks } = jobs.readAt(jobId, 0, sessionId)
    const { job, result } = jobs.read(jobId, sessionId)
    await this.#forward(sessionId, {
      key: `${jobId}@${job.startedAt}`,
      sender: jobId,
      command: job.label,
      status: [job.status, job.detail].filter(Boolean).join(', '),
      text: chunks.map((/** @type {{ text: string }} */ chunk) => chunk.text).join('') + (result ?? ''),
      lossy,
    })
  }

  /**
   * @param {string} sessionId
   * @param {object} outcome
   */
  async #forward(sessionId, outcome) {
    for (const waitMs of RETRY_MS) {
      try {
        return await this.#engine.request('forward', { sessionId, outcome })
      } catch (error) {
        this.#engine.warn(`a result for ${sessionId} could not be passed on yet: ${messageOf(error)}`)
        if (this.#engine.stopped) return
        await sleep(waitMs, undefined, { ref: false })
      }
    }
  }
}
