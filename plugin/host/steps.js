// The one hook in the agent loop. It must never throw, since that would drop the user's prompt, and it
// never waits long for the engine.

import { queuedIn, wake } from './dsh.js'
import { messageOf } from './failure.js'
import { eventPage } from './operations/reading.js'

const NOTE_WAIT_MS = 3
// Once in a session, so that its opening note is not lost to an engine that has only just started.
const FIRST_NOTE_WAIT_MS = 100
// After a longer gap the engine fetches the events itself, away from the loop.
const MAX_EVENTS_PER_STEP = 200

/** @typedef {import('./dsh.js').Step} Step */
/** @typedef {{ intercept(step: Step): Promise<import('./dsh.js').Decision | undefined> }} Interceptor */

/** Sends a session's new events to the engine, and keeps the note that comes back. */
class Feed {
  /** @type {import('./dsh.js').Message | null} */
  #note = null
  /** @type {Promise<void> | undefined} */
  #asking
  #notesTaken = 0
  #sent = 0

  /**
   * @param {import('./dsh.js').Context} ctx
   * @param {import('./engine.js').Engine} engine
   * @param {import('./dsh.js').Agent} agent
   */
  constructor(ctx, engine, agent) {
    this.ctx = ctx
    this.engine = engine
    this.agent = agent
  }

  page() {
    const end = this.agent.session.seq
    const start = end - this.#sent > MAX_EVENTS_PER_STEP ? end : this.#sent
    this.#sent = end
    return eventPage(this.ctx, this.agent, start, end)
  }

  /**
   * An answer that comes late serves the next step.
   * @param {number} waitMs
   */
  async note(waitMs) {
    if (!this.engine.expected) return null
    const notesTaken = this.#notesTaken
    this.#asking ??= this.engine
      .request('step', { page: this.page(), atMs: Date.now() })
      .then((note) => {
        this.#note = notesTaken === this.#notesTaken ? note : null
      })
      .catch(() => {})
      .finally(() => (this.#asking = undefined))
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, waitMs)
      this.#asking?.then(() => resolve(clearTimeout(timer)))
    })
    const note = this.#note
    this.#note = null
    if (note) this.#notesTaken++
    return note
  }
}

/**
 * @param {import('./dsh.js').Context} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {Interceptor[]} interceptors Each may decide a step before DSH sees it.
 * @param {import('./confirmations.js').Confirmations} confirmations
 */
export function followSteps(ctx, engine, interceptors, confirmations) {
  /** @type {WeakMap<object, Feed>} */
  const feeds = new WeakMap()
  /** @type {WeakSet<object>} */
  const cutShort = new WeakSet()

  /**
   * @template T
   * @param {() => Promise<T>} work
   */
  const safely = (work) => work().catch((error) => engine.warn(messageOf(error)))

  /** @param {Step} step */
  async function intercept(step) {
    for (const interceptor of interceptors) {
      const decision = await interceptor.intercept(step)
      if (decision) return decision
    }
    // DSH takes steering messages before the queued one, and they make sense only after the brief.
    step.messages.sort((a, b) => Number('handoffId' in b.source) - Number('handoffId' in a.source))
    return undefined
  }

  /** @param {Step} step */
  async function pressureNote({ agent, turn, step }) {
    if (confirmations.isConfirming(agent)) return null
    const feed = feeds.get(agent) ?? new Feed(ctx, engine, agent)
    feeds.set(agent, feed)
    return feed.note(turn === 1 && step === 1 ? FIRST_NOTE_WAIT_MS : NOTE_WAIT_MS)
  }

  ctx.on(
    'agent/pre-step',
    async (/** @type {Step} */ step, /** @type {() => Promise<import('./dsh.js').Decision>} */ next) => {
      const intercepted = await safely(() => intercept(step))
      if (intercepted) {
        if (!step.signal.aborted) cutShort.add(step.agent)
        return intercepted
      }
      // Compaction happens in here, so the note that follows already tells of it.
      const decision = await next()
      if (decision.kind !== 'enter' || (step.step === 1 && decision.messages.length === 0)) return decision
      const note = await safely(() => pressureNote(step))
      return note ? { ...decision, messages: [...decision.messages, note] } : decision
    },
    { prepend: true },
  )

  ctx.on('agent/status', (/** @type {any} */ { agent, status }) => {
    if (status !== 'idle') return
    const feed = feeds.get(agent)
    if (feed) engine.tell('advance', { page: feed.page() })
    // After a turn that a hook has ended, DSH leaves the queue waiting.
    const typed = queuedIn(agent).some(({ source }) => source.kind === 'user')
    if (cutShort.delete(agent) && (typed || agent.inbox.nextTurn.length > 0)) wake(agent)
  })

  ctx.on('agent/disposed', (/** @type {any} */ { agent }) => {
    const feed = feeds.get(agent)
    if (feed) safely(async () => engine.tell('advance', { page: feed.page(), closed: true }))
  })
}
