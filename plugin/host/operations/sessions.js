// Operations that make a session and set it up.

import { agentOf, lastEvent, optional, required, serviceOf } from '../dsh.js'
import { Failure } from '../failure.js'
import { hasLogged } from './messages.js'
import { permissionsOf } from './reading.js'

/** @typedef {import('../dsh.js').Context} Context */

/**
 * @param {Context} ctx
 * @param {string} sessionId
 * @param {import('../seam.js').Settings} settings
 * @param {{ meta?: object, seed?: unknown[], inheritedEventCount?: number }} [history]
 */
export async function createSession(ctx, sessionId, { cwd, title, preset, model, maxTokens }, history = {}) {
  const selection = model ?? required(ctx, 'agentDefaultModel').currentSelection()
  const agentPreset = preset ?? optional(ctx, 'agentPresets')?.defaultId
  const handle = await ctx.agents.create({
    ...history,
    sessionId,
    meta: { ...history.meta, cwd, ...(agentPreset && { agentPreset }) },
    agentOptions: { ...selection, ...(maxTokens && { maxTokens }) },
  })
  const { session } = handle.agent
  const controller = optional(ctx, 'sessionController')
  try {
    // Unlike the controller's `selectModel`, this leaves the user's default alone.
    if (controller) session.append('model/selection', selection)
    if (title) optional(ctx, 'sessionTitle')?.rename(session, title)
    await ctx.sessions.flush(session)
  } finally {
    // An agent made here would end with this plugin, and lacks its preset. The controller loads it anew.
    if (controller) await handle.dispose()
  }
}

/**
 * A third of the time that `createSession` takes, since the session is not loaded twice. It needs the
 * controller's private way to select a model, as the public one also changes the user's default.
 * @param {Context} ctx
 * @param {string} sessionId
 * @param {import('../seam.js').Settings} settings
 */
async function createInController(ctx, sessionId, { cwd, title, preset, model }) {
  const controller = required(ctx, 'sessionController')
  // For an id that has had a turn, DSH would make a session under another.
  if (!ctx.agents.get(sessionId) && !(await required(ctx, 'sessionPersistence').stat(sessionId)))
    await controller.create({ sessionId, cwd, ...(preset && { agentPreset: preset }) })
  const agent = await agentOf(ctx, sessionId)
  if (lastEvent(agent.session, 'model/selection')) return
  controller.agents.selectForNextRequest(
    agent,
    model ?? required(ctx, 'agentDefaultModel').currentSelection(),
  )
  if (title) optional(ctx, 'sessionTitle')?.rename(agent.session, title)
  await ctx.sessions.flush(agent.session)
}

/**
 * Outside the web profile nothing else loads a successor after a restart.
 * @param {Context} ctx
 * @param {string} sessionId
 * @param {import('../seam.js').Settings} settings
 */
async function load(ctx, sessionId, { model, maxTokens }) {
  if (ctx.agents.get(sessionId) || optional(ctx, 'sessionController')) return agentOf(ctx, sessionId)
  const agentOptions = { ...model, ...(maxTokens && { maxTokens }) }
  return (await ctx.agents.resume({ resumeSessionId: sessionId, agentOptions })).agent
}

/**
 * @param {Context} ctx
 */
export function sessionOperations(ctx) {
  /** @param {string} sessionId */
  const stored = (sessionId) => required(ctx, 'sessionPersistence').stat(sessionId)
  return /** @satisfies {import('../seam.js').SomeOperations} */ ({
    async create({ sessionId, settings }) {
      if (optional(ctx, 'sessionController')?.agents?.selectForNextRequest)
        return createInController(ctx, sessionId, settings)
      try {
        if (!ctx.agents.get(sessionId)) await createSession(ctx, sessionId, settings)
      } catch (error) {
        if (/** @type {Error} */ (error).name !== 'SessionAlreadyExistsError') throw error
      }
      await load(ctx, sessionId, settings)
    },

    async presence({ sessionId, settings, messageIds }) {
      if (optional(ctx, 'workspaceRegistry')?.archivedSessionIds.includes(sessionId))
        return { state: 'archived' }
      try {
        if (!(await stored(sessionId))) return { state: 'missing' }
        const { session, status } = await load(ctx, sessionId, settings)
        return {
          state: 'ready',
          running: status === 'running',
          answered: Boolean(lastEvent(session, 'assistant/message')),
          received: messageIds.filter((/** @type {string} */ id) => hasLogged(session, id)),
        }
      } catch (error) {
        const { code, name } = /** @type {any} */ (error)
        return {
          state:
            code === 'session/writer-held' || name === 'SessionAlreadyOwnedError'
              ? 'elsewhere'
              : 'unloadable',
        }
      }
    },

    async setPermissions({ sessionId, permissions: { preset, sandbox, approval } }) {
      const { session } = await agentOf(ctx, sessionId)
      if (preset !== 'custom') required(ctx, 'permissionPresets').set(session, preset)
      const now = permissionsOf(ctx, session)
      if (now.sandbox !== sandbox) session.append('sandbox/mode', { mode: sandbox })
      if (now.approval !== approval) session.append('approval/policy', { policy: approval })
      return permissionsOf(ctx, session)
    },

    async enterPlanMode({ sessionId }) {
      const agent = await agentOf(ctx, sessionId)
      const planMode = serviceOf(ctx, agent, 'planMode')
      if (!planMode)
        throw new Failure("The new session's preset has no plan mode.", '新会话的模式没有计划模式。')
      planMode.set(agent, true)
    },

    async setWorkingDirectory({ sessionId, path }) {
      await required(ctx, 'workingDirectory').set(await agentOf(ctx, sessionId), path)
    },

    async attach({ sessionId, cwd }) {
      const registry = optional(ctx, 'workspaceRegistry')
      await (await registry?.create(cwd))?.attachSession(sessionId)
    },

    async archive({ sessionId }) {
      await required(ctx, 'workspaceRegistry').archiveSession(sessionId, { stopActivity: true })
    },
  })
}
