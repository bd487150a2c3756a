// The model's tools and the user's command. Both only pass the call to the engine.

import { lastEvent, required } from './dsh.js'
import { phraseOf } from './failure.js'
import { READY } from './setup.js'
import { surface } from './surface.js'

/**
 * Inside `run_code` the program may go on; otherwise the model's message lists the step's calls.
 * @param {any} exec
 */
function moreCallsFollow(exec) {
  if (exec.parent) return true
  const blocks = lastEvent(exec.agent.session, 'assistant/message')?.data.message.content ?? []
  return blocks.findLast((/** @type {any} */ block) => block.type === 'tool-call')?.id !== exec.callId
}

/**
 * @param {import('./dsh.js').Context} ctx
 * @param {import('./engine.js').Engine} engine
 */
export function registerTools(ctx, engine) {
  /** @type {Map<number, any>} */
  const underWay = new Map()
  let calls = 0
  for (const { name, description, parameters, returns } of surface.tools) {
    ctx.tools.register({
      name,
      description,
      parameters,
      output: {
        schema: returns,
        render: (/** @type {unknown} */ _, /** @type {unknown} */ value) => [
          { type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) },
        ],
        ...(returns.type === 'object' && {
          presentationMeta: (/** @type {unknown} */ _, /** @type {unknown} */ value) => value,
        }),
      },
      async execute(/** @type {unknown} */ args, /** @type {any} */ exec) {
        const call = ++calls
        underWay.set(call, exec)
        try {
          const sessionId = exec.agent.session.id
          const params = { name, sessionId, arguments: args, call, moreCallsFollow: moreCallsFollow(exec) }
          const answer = await engine.request('tool', params)
          if (answer.concludeTurn) exec.concludeTurn()
          return answer.value
        } finally {
          underWay.delete(call)
        }
      },
    })
  }
  return /** @satisfies {import('./seam.js').SomeOperations} */ ({
    isCancelled: ({ call }) => underWay.get(call).signal.aborted,

    approve({ call, en, zh, timeoutMs }, engineGone) {
      const { agent, name, callId, signal } = underWay.get(call)
      const deadline = AbortSignal.any([signal, engineGone, AbortSignal.timeout(timeoutMs)])
      return required(ctx, 'approval').request({
        agent,
        toolName: name,
        callId,
        reason: en,
        displayReason: { en, zh },
        signal: deadline,
      })
    },
  })
}

/**
 * @param {import('./dsh.js').Context} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {import('./setup.js').SetUp} setUp
 * @param {Map<string, string>} pageLanguages
 */
export function registerCommand(ctx, engine, setUp, pageLanguages) {
  ctx.commands.register({
    ...surface.command,
    async handler(
      /** @type {{ agent: import('./dsh.js').Agent, rawInput: string, commandId: string }} */ call,
    ) {
      const sessionId = call.agent.session.id
      const pageLanguage = pageLanguages.get(sessionId)
      const column = pageLanguage === 'zh' ? 1 : 0
      try {
        // The one word that the engine cannot be asked about.
        const setsUp = call.rawInput.trim() === 'setup'
        if (setsUp) await setUp.run(call.commandId)
        const input = setsUp ? '' : call.rawInput
        const text = await engine.request('command', { sessionId, input, pageLanguage, id: call.commandId })
        return { kind: 'success', text: setsUp ? `${READY[column]}\n${text}` : text }
      } catch (error) {
        return { kind: 'error', text: phraseOf(error)[column] }
      }
    },
  })
}
