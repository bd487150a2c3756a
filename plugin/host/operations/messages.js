// Operations on a session's queue. A message keeps its id, so none of them delivers twice.

import { setTimeout as sleep } from 'node:timers/promises'
import { agentOf, lastEvent, queuedIn, wake } from '../dsh.js'

/** @typedef {import('../dsh.js').Agent} Agent */

const POLL_MS = 5

/**
 * @param {any} session
 * @param {string} messageId
 */
export function hasLogged(session, messageId) {
  return session
    .snapshotEvents()
    .some((/** @type {any} */ event) => event.type === 'user/message' && event.data.id === messageId)
}

/**
 * DSH records taking a message from the queue, and only later the message. A crash in between drops it.
 * @param {any} session
 * @returns {import('../dsh.js').Message[]}
 */
function droppedByCrash(session) {
  if (lastEvent(session, 'turn/end')?.data.reason.kind !== 'interrupted') return []
  /** @type {Record<string, import('../dsh.js').Message[]>} */
  const queues = { 'next-turn': [], 'next-step': [] }
  let taken = []
  for (const { type, data } of session.snapshotEvents()) {
    if (type === 'turn/start') taken = []
    if (type !== 'agent/inbox/spliced') continue
    const removed = queues[data.target].splice(data.start, data.removedCount ?? 0, ...data.inserted)
    if (data.outcome !== 'canceled') taken.push(...removed)
  }
  return taken.filter(({ id, source }) => source.kind !== 'goal' && !hasLogged(session, id))
}

/**
 * @param {import('../dsh.js').Context} ctx
 */
export function messageOperations(ctx) {
  /** @type {WeakMap<object, Set<string>>} Taken from the queue by the turn under way, and perhaps not yet logged. */
  const claimed = new WeakMap()
  ctx.on('agent/inbox/claimed', (/** @type {any} */ { agent, message }) => {
    claimed.set(agent, (claimed.get(agent) ?? new Set()).add(message.id))
  })
  ctx.on('agent/status', (/** @type {any} */ { agent, status }) => {
    if (status === 'idle') claimed.delete(agent)
  })

  /**
   * @param {Agent} agent
   * @param {import('../dsh.js').Message} message
   * @param {'followup' | 'steer' | 'inject'} delivery
   */
  function send(agent, message, delivery) {
    if (claimed.get(agent)?.has(message.id) || hasLogged(agent.session, message.id)) return
    if (!queuedIn(agent).some(({ id }) => id === message.id)) agent[delivery](message)
    else if (delivery !== 'inject') wake(agent)
  }

  return /** @satisfies {import('../seam.js').SomeOperations} */ ({
    async deliver({ sessionId, message, delivery }) {
      const agent = await agentOf(ctx, sessionId)
      send(agent, message, delivery)
      await ctx.sessions.flush(agent.session)
    },

    async awaitLogged({ sessionId, messageId }, engineGone) {
      const agent = await agentOf(ctx, sessionId)
      while (agent.status === 'running' && !hasLogged(agent.session, messageId)) {
        await sleep(POLL_MS, undefined, { signal: engineGone })
      }
      await ctx.sessions.flush(agent.session)
    },

    async resumeQueue({ sessionId }) {
      const agent = await agentOf(ctx, sessionId)
      if (agent.status !== 'idle') return
      for (const message of droppedByCrash(agent.session).toReversed()) {
        if (!queuedIn(agent).some(({ id }) => id === message.id)) agent.inbox.prepend('next-turn', message)
      }
      if (agent.inbox.nextTurn.length > 0) wake(agent)
    },

    async takeQueued({ sessionId, messageIds, to }) {
      const source = await agentOf(ctx, sessionId)
      const successor = to && (await agentOf(ctx, to))
      const taken = queuedIn(source).filter(({ id }) => messageIds.includes(id))
      if (successor) {
        for (const message of taken) {
          send(successor, message, source.inbox.nextStep.includes(message) ? 'steer' : 'followup')
        }
        // On disk there before it is gone here. After a crash in between, recovery removes it.
        await ctx.sessions.flush(successor.session)
      }
      for (const { id } of taken) source.inbox.remove(id)
      await ctx.sessions.flush(source.session)
    },
  })
}
