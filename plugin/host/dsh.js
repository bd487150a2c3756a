// Small things that every part of the adapter needs from DSH, which ships no type declarations.

import { Failure } from './failure.js'
import { surface } from './surface.js'

/** @typedef {any} Context */
/** @typedef {any} Agent */
/** @typedef {{ id: string, source: Record<string, any>, content: { type: string, text?: string }[] }} Message */
/** @typedef {{ agent: Agent, messages: Message[], turn: number, step: number, signal: AbortSignal }} Step */
/** @typedef {{ kind: 'reject' } | { kind: 'enter', messages: Message[] }} Decision */

/**
 * A session's agent, loaded from disk if this host does that.
 * @param {Context} ctx
 * @param {string} sessionId
 * @returns {Promise<Agent>}
 */
export async function agentOf(ctx, sessionId) {
  const live = ctx.agents.get(sessionId)
  if (live) return live
  const controller = optional(ctx, 'sessionController')
  if (!controller)
    throw new Failure(
      `Session ${sessionId} is not open in this process.`,
      `会话 ${sessionId} 没有在这个进程中打开。`,
    )
  const { agent, error } = await controller.resolveAgent(sessionId)
  if (error) throw error
  return agent
}

/**
 * In the web profile a preset brings its own instance of some services.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {string} name
 */
export function serviceOf(ctx, agent, name) {
  return optional(ctx, 'agentPresets')?.serviceFor(agent, name) ?? ctx.get(name)
}

/**
 * The service, unless it is absent or lacks a method that engine/features.py names.
 * @param {Context} ctx
 * @param {string} name
 */
export function optional(ctx, name) {
  const service = ctx.get(name)
  const has = (/** @type {string} */ method) => typeof service[method] === 'function'
  return service && surface.services[name].every(has) ? service : undefined
}

/** @param {Context} ctx */
export function missingServices(ctx) {
  return Object.keys(surface.services).filter((name) => !optional(ctx, name))
}

/**
 * @param {Context} ctx
 * @param {string} name
 */
export function required(ctx, name) {
  const service = optional(ctx, name)
  if (!service) throw new Failure(`This host has no ${name} service.`, `这个 DSH 没有 ${name} 服务。`)
  return service
}

/**
 * @param {Context} ctx
 * @param {any} session
 * @param {string} key
 */
export function projection(ctx, session, key) {
  return optional(ctx, 'sessionProjections')?.snapshot(session, [key]).values[key]
}

/** @param {Pick<Message, 'content'>} message */
export function textOf(message) {
  return message.content.map((block) => (block.type === 'text' ? block.text : '')).join('')
}

/**
 * @param {Agent} agent
 * @returns {Message[]}
 */
export function queuedIn(agent) {
  return [...agent.inbox.nextStep, ...agent.inbox.nextTurn]
}

/**
 * DSH wakes an agent only for a new message, so the last one is taken out and put back.
 * @param {Agent} agent
 */
export function wake(agent) {
  const nextTurn = agent.inbox.nextTurn.length > 0
  const last = queuedIn(agent).at(-1)
  if (!last || agent.status !== 'idle') return
  agent.inbox.remove(last.id)
  if (nextTurn) agent.followup(last)
  else agent.steer(last)
}

/**
 * @param {any} session
 * @param {string} type
 */
export function lastEvent(session, type) {
  for (let seq = session.seq - 1; seq >= 0; seq--) {
    const event = session.eventAt(seq)
    if (event.type === type) return event
  }
  return undefined
}
