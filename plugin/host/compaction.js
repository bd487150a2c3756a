// Adds the engine's note to a session after DSH has compacted or pruned it.
//
// `agent/request` is the one hook that runs before every attempt, the retry after an overflow included. A throw
// in it would fail the turn and drop the prompt, so nothing here throws, and no wait is long. Whether a note is
// owed is read from the session itself, which is why a restart or a fork neither loses nor repeats one.

import { agentOf, lastEvent, optional, serviceOf } from './dsh.js'
import { messageOf } from './failure.js'

/** @typedef {import('./dsh.js').Agent} Agent */
/** @typedef {import('./dsh.js').Message} Message */

const NOTE_KIND = 'session-handoff-compaction'
// Long enough for an engine that has only just started, and short beside the summary's own minute.
const WAIT_MS = 5000

/**
 * What the model now sees of a session, in the terms of engine/compaction/surface.py.
 * @param {import('./dsh.js').Context} ctx
 * @param {Agent} agent
 * @returns {import('./seam.js').Surface}
 */
function surfaceOf(ctx, agent) {
  const { session } = agent
  const events = session.surface.nodes.map((/** @type {number} */ seq) => session.eventAt(seq))
  /** @type {(kind: string) => any[]} */
  const messages = (kind) =>
    events.filter((/** @type {any} */ { type, data }) => type === 'user/message' && data.source.kind === kind)
  const checkpoint = messages('compact-checkpoint')
    .sort((a, b) => a.seq - b.seq)
    .at(-1)
  const notes = messages(NOTE_KIND)
  const pruned = events.some((/** @type {any} */ e) => e.type === 'tool/result' && e.surfaceOp !== 'append')
  const afterCheckpoint = checkpoint && !notes.some(({ seq }) => seq > checkpoint.seq)
  return {
    sessionId: session.id,
    owed: afterCheckpoint ? 'ledger' : pruned && notes.length === 0 ? 'pointer' : null,
    summary: checkpoint?.data.content.map((/** @type {any} */ block) => block.text),
    notes: notes.map(({ seq, data }) => ({ seq, tag: data.source.tag })),
    // A result names its call, which the model sees in the assistant's message.
    shown: events.flatMap((/** @type {any} */ { seq, surfaceOp, sourceEventSeqs = [] }) =>
      surfaceOp === 'append' ? [seq, ...sourceEventSeqs] : [],
    ),
    tokens: optional(ctx, 'tokenMeter')?.measure(session).totalTokens,
    freedTokens: checkpoint && lastEvent(session, 'compaction/summary')?.data.shadowedTokenCount,
    window: session.requestContext()?.contextWindow,
    route: session.requestHeader()?.config,
    policy: serviceOf(ctx, agent, 'compaction')?.config,
  }
}

/** One request to the engine for a note, which may outlast the model request that it was made for. */
class Order {
  /** @type {{ message: Message, replaces: number | null }[] | undefined} */
  additions
  failed = false
  dueAt = Date.now() + WAIT_MS

  /**
   * @param {any} session
   * @param {Promise<any>} answer
   */
  constructor(session, answer) {
    this.session = session
    this.seq = session.seq
    this.generation = session.surface.replaceGeneration
    this.ended = answer.then(
      (additions) => (this.additions = additions),
      () => (this.failed = true),
    )
  }

  /** Whether a new order is needed. A late note must not give an earlier request as the current one. */
  get useless() {
    if (this.failed || this.generation !== this.session.surface.replaceGeneration) return true
    const typed = (/** @type {any} */ { type, data }) =>
      type === 'user/message' && data.source.kind === 'user'
    return Boolean(this.additions) && this.session.snapshotEvents(this.seq).some(typed)
  }

  /** @param {AbortSignal} signal */
  untilDue(signal) {
    const due = AbortSignal.any([signal, AbortSignal.timeout(Math.max(this.dueAt - Date.now(), 0))])
    return new Promise((resolve) => {
      if (due.aborted) resolve(undefined)
      due.addEventListener('abort', resolve, { once: true })
      this.ended.then(resolve)
    })
  }
}

export class CompactionNotes {
  /** @type {WeakMap<Agent, number>} The surface's generation when nothing was owed. It starts at 0. */
  #settled = new WeakMap()
  /** @type {WeakMap<Agent, Order>} */
  #orders = new WeakMap()
  /** @type {WeakMap<Agent, Message[]>} What a step has taken from the queue, and DSH has yet to log. */
  #entering = new WeakMap()
  #ctx
  #engine

  /**
   * @param {import('./dsh.js').Context} ctx
   * @param {import('./engine.js').Engine} engine
   */
  constructor(ctx, engine) {
    this.#ctx = ctx
    this.#engine = engine
    const warn = (/** @type {unknown} */ error) => engine.warn(messageOf(error))
    ctx.on('agent/pre-step', async (/** @type {any} */ { agent }, /** @type {() => any} */ next) => {
      const decision = await next()
      this.#entering.set(agent, decision.messages ?? [])
      return decision
    })
    ctx.on('agent/request', async (/** @type {any} */ { agent, signal }, /** @type {() => any} */ next) => {
      const config = await next()
      if (this.#mayOwe(agent)) await this.#beforeRequest(agent, signal).catch(warn)
      this.#entering.delete(agent)
      return config
    })
    ctx.on('agent/status', (/** @type {any} */ { agent }) => {
      if (this.#orders.has(agent)) this.#whileIdle(agent).catch(warn)
    })
    ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ { type }) => {
      if (type === 'compaction/start') engine.tell('compaction.started', { sessionId: session.id })
      // After /compact the note comes at once, and the next prompt does not wait for it.
      if (type === 'compaction/end')
        queueMicrotask(() => this.#whileIdle(ctx.agents.get(session.id)).catch(warn))
    })
  }

  /** @returns {Pick<import('./seam.js').Operations, 'surface'>} */
  operations() {
    return {
      surface: async ({ sessionId }) => {
        const agent = await agentOf(this.#ctx, sessionId)
        await this.#whileIdle(agent) // Or a note that is on its way would count as missing.
        return surfaceOf(this.#ctx, agent)
      },
    }
  }

  /** @param {Agent} agent */
  #mayOwe(agent) {
    return agent.session.surface.replaceGeneration !== (this.#settled.get(agent) ?? 0)
  }

  /**
   * @param {Agent} agent
   * @param {AbortSignal} signal
   */
  async #beforeRequest(agent, signal) {
    const entering = this.#entering.get(agent)
    const order = this.#order(agent, entering ?? [], !entering)
    if (!order) return
    await order.untilDue(signal)
    this.#add(agent, order)
    if (!signal.aborted) return
    // DSH logs a prompt only after this hook, and not at all once the turn is cancelled.
    for (const message of entering ?? []) {
      if (message.source.kind !== 'runtime-context') append(agent.session, message, null)
    }
  }

  /** @param {Agent | undefined} agent */
  async #whileIdle(agent) {
    const isIdle = () => agent?.status === 'idle' && this.#ctx.agents.get(agent.session.id) === agent
    while (isIdle() && this.#mayOwe(agent)) {
      const order = this.#order(agent, [], false)
      await order?.ended
      if (!order || order.failed || !isIdle()) return
      this.#add(agent, order)
      await this.#ctx.sessions.flush(agent.session)
    }
  }

  /**
   * Returns the order for the note that is owed, if one is and the engine runs.
   * @param {Agent} agent
   * @param {Message[]} entering
   * @param {boolean} isRetry
   */
  #order(agent, entering, isRetry) {
    const earlier = this.#orders.get(agent)
    if (earlier && !earlier.useless) return earlier
    const surface = surfaceOf(this.#ctx, agent)
    if (!surface.owed) this.#settle(agent)
    if (!surface.owed || !this.#engine.expected) return undefined
    const meter = optional(this.#ctx, 'tokenMeter')
    const enteringTokens = entering.reduce((sum, message) => sum + (meter?.estimateMessage(message) ?? 0), 0)
    const answer = this.#engine.request('compaction.note', { ...surface, enteringTokens, isRetry })
    const order = new Order(agent.session, answer)
    this.#orders.set(agent, order)
    return order
  }

  /**
   * @param {Agent} agent
   * @param {Order} order
   */
  #add(agent, order) {
    if (this.#orders.get(agent) !== order || !order.additions || order.useless) return
    for (const { message, replaces } of order.additions) append(agent.session, message, replaces)
    this.#settle(agent)
  }

  /** @param {Agent} agent */
  #settle(agent) {
    this.#orders.delete(agent)
    this.#settled.set(agent, agent.session.surface.replaceGeneration)
  }
}

/**
 * @param {any} session
 * @param {Message} message
 * @param {number | null} replaces The seq of a message whose place it takes.
 */
function append(session, message, replaces) {
  const place =
    replaces === null
      ? { surfaceOp: 'append' }
      : { surfaceOp: { op: 'replace', startSeq: replaces, endSeq: replaces }, sourceEventSeqs: [replaces] }
  session.append('user/message', message, place)
}
