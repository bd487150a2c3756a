// Operations that only look.

import {
  agentOf,
  lastEvent,
  missingServices,
  optional,
  projection,
  queuedIn,
  required,
  serviceOf,
  textOf,
} from '../dsh.js'

/** @typedef {import('../dsh.js').Context} Context */
/** @typedef {import('../dsh.js').Agent} Agent */

// Small enough that encoding a page holds up no other session.
const PAGE_EVENTS = 500

/** @param {any} header */
function identity({ id, cwd, origin, agentPreset, parentSession }) {
  return { id, cwd, isSubagent: origin === 'subagent', preset: agentPreset, parent: parentSession }
}

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {number} start
 * @param {number} stop
 */
export function eventPage(ctx, agent, start, stop) {
  const { session } = agent
  return {
    ...identity(session.header),
    start,
    end: session.seq,
    events: session.snapshotEvents(start, Math.min(stop, session.seq)),
    route: session.requestHeader()?.config,
    compaction: serviceOf(ctx, agent, 'compaction')?.config,
  }
}

/**
 * Where a service is missing, the log has the say, so that a successor is still no freer than its source.
 * @param {Context} ctx
 * @param {any} session
 */
export function permissionsOf(ctx, session) {
  return {
    sandbox:
      optional(ctx, 'sandboxPolicy')?.resolve({ session }).mode ??
      lastEvent(session, 'sandbox/mode')?.data.mode ??
      'danger-full-access',
    approval:
      optional(ctx, 'approval')?.effectivePolicy(session) ??
      lastEvent(session, 'approval/policy')?.data.policy ??
      'never',
    preset: optional(ctx, 'permissionPresets')?.current(session),
  }
}

/**
 * The model that the session's next request would use.
 * @param {Context} ctx
 * @param {Agent} agent
 */
function modelOf(ctx, agent) {
  const header = agent.session.requestHeader()
  const last = header?.adapterDefaults?.reasoningEffort
    ? { ...header.config, reasoningEffort: undefined }
    : header?.config
  const model = projection(ctx, agent.session, 'modelSelection')?.next ?? last ?? agent.options
  return model.provider ? model : undefined
}

/**
 * @param {Context} ctx
 */
export function readingOperations(ctx) {
  return /** @satisfies {import('../seam.js').SomeOperations} */ ({
    async events({ sessionId, start }) {
      const agent = ctx.agents.get(sessionId)
      if (agent) return eventPage(ctx, agent, start, start + PAGE_EVENTS)
      const { session, events } = await required(ctx, 'sessionQuery').readSession(sessionId)
      return { ...identity(session), start, end: events.length, events: events.slice(start) }
    },

    async describe({ sessionId }) {
      const agent = await agentOf(ctx, sessionId)
      const { session } = agent
      const plan = serviceOf(ctx, agent, 'planMode')?.get(agent)
      return {
        ...identity(session.header),
        preset: projection(ctx, session, 'agentPreset') ?? session.header.agentPreset,
        schedules: await optional(ctx, 'schedule')?.list({ sessionId }),
        running: agent.status === 'running',
        title: projection(ctx, session, 'title') ?? '',
        model: modelOf(ctx, agent),
        maxTokens: agent.options.maxTokens,
        permissions: permissionsOf(ctx, session),
        planMode: plan?.pending ?? plan?.active,
        workingDirectory: optional(ctx, 'workingDirectory')?.get(session),
        goal: optional(ctx, 'goals')?.get(agent),
        jobs: optional(ctx, 'jobs')
          ?.list(sessionId)
          .filter((/** @type {any} */ job) => job.owner === sessionId),
        inbox: queuedIn(agent).map((message) => ({
          id: message.id,
          source: message.source,
          text: textOf(message),
          steers: agent.inbox.nextStep.includes(message),
        })),
      }
    },

    missingServices: () => missingServices(ctx),

    async fixedTokens({ sessionId }) {
      const parts = projection(ctx, (await agentOf(ctx, sessionId)).session, 'contextBreakdown')
      return parts ? parts.systemTokens + parts.toolsTokens : 0
    },

    async presets() {
      const presets = (await optional(ctx, 'agentPresets')?.compositionInventory()) ?? []
      return presets.map((/** @type {any} */ { id, broken, rows }) => ({
        id,
        usable: !broken,
        hasPlanMode:
          Boolean(ctx.get('planMode')) ||
          rows.some(
            (/** @type {any} */ row) => row.enabled && row.moduleName === '@deepseek-ai/dsh-plan-mode',
          ),
      }))
    },

    providers: () => (optional(ctx, 'llm')?.listProviders() ?? []).map((/** @type {any} */ { id }) => id),

    isRunning({ sessionId, kind, id }) {
      if (kind === 'subagent') return Boolean(ctx.sessions.get(id))
      const jobs = optional(ctx, 'jobs')?.list(sessionId) ?? []
      return jobs.some((/** @type {any} */ job) => job.id === id && job.status === 'running')
    },

    async subagents({ sessionId }, engineGone) {
      const found = (await optional(ctx, 'subagents')?.listDescendants(sessionId, engineGone)) ?? []
      return found.map((/** @type {any} */ { id, label, activity }) => ({
        id,
        label,
        running: activity === 'running',
      }))
    },
  })
}
