// Operations on goals, schedules and subagents.

import { agentOf, required } from '../dsh.js'

/**
 * @param {import('../dsh.js').Context} ctx
 */
export function workOperations(ctx) {
  /**
   * In the agent's own name: a pause by anyone else cancels its turn.
   * @param {import('../dsh.js').Agent} agent
   */
  function pause(agent) {
    const goals = required(ctx, 'goals')
    const { id, revision } = goals.get(agent)
    ctx.agents.withInitiator(agent, () => goals.pause(agent, { id, revision }))
  }

  return /** @satisfies {import('../seam.js').SomeOperations} */ ({
    async pauseGoal({ sessionId }) {
      const agent = await agentOf(ctx, sessionId)
      pause(agent)
      await ctx.sessions.flush(agent.session)
    },

    async createGoal({ sessionId, objective, rounds, paused }) {
      const agent = await agentOf(ctx, sessionId)
      required(ctx, 'goals').create(agent, { objective, maxGoalRounds: rounds })
      if (paused) pause(agent)
      await ctx.sessions.flush(agent.session)
    },

    async createSchedule({ sessionId, request }) {
      await required(ctx, 'schedule').create(sessionId, request)
    },

    async deleteSchedule({ sessionId, id }) {
      await required(ctx, 'schedule').delete({ sessionId, id })
    },

    async interrupt({ sessionId, subagentId }) {
      required(ctx, 'subagents').interrupt(subagentId, {
        kind: 'ancestor',
        agent: await agentOf(ctx, sessionId),
      })
    },
  })
}
