// Operations that take a session to another workspace. Those that need private parts of DSH are in move.js.

import { agentOf, optional, required } from '../dsh.js'
import { briefAlone, briefEvents, firstSystemMessage, wholeHistory } from '../seeds.js'
import { hasLogged } from './messages.js'
import { moveOperations } from './move.js'
import { createSession } from './sessions.js'

/**
 * @param {import('../dsh.js').Context} ctx
 * @param {import('../holds.js').Holds} holds
 */
export function relocationOperations(ctx, holds) {
  return /** @satisfies {import('../seam.js').SomeOperations} */ ({
    ...moveOperations(ctx, holds),

    workspaces() {
      const listed = optional(ctx, 'workspaceRegistry')?.list()
      return listed?.map((/** @type {any} */ { id, path, title }) => ({ id, path, title }))
    },

    async copy({ sourceId, sessionId, settings, brief, closings, whole }) {
      const source = await agentOf(ctx, sourceId)
      const system = firstSystemMessage(source.session)
      const history = whole ? wholeHistory(source, settings.cwd, brief, closings) : briefAlone(system, brief)
      await createSession(ctx, sessionId, settings, history)
    },

    async addBrief({ sessionId, brief }) {
      const { session } = await agentOf(ctx, sessionId)
      firstSystemMessage(session)
      if (hasLogged(session, brief.id)) return
      for (const { type, data, surfaceOp } of briefEvents(brief)) {
        if (surfaceOp) session.append(type, data, { surfaceOp })
        else session.append(type, data)
      }
      await ctx.sessions.flush(session)
    },

    async retitle({ sessionId, title }) {
      const { session } = await agentOf(ctx, sessionId)
      required(ctx, 'sessionTitle').rename(session, title)
      await ctx.sessions.flush(session)
    },

    isListed({ sessionId, cwd }) {
      const shows = (/** @type {any} */ { path, sessionIds }) =>
        path === cwd && sessionIds.includes(sessionId)
      return optional(ctx, 'workspaceRegistry')?.list().some(shows) ?? true
    },

    async resumeGoal({ sessionId }) {
      const agent = await agentOf(ctx, sessionId)
      const goals = required(ctx, 'goals')
      const { id, revision } = goals.get(agent)
      goals.resume(agent, { id, revision })
    },
  })
}
