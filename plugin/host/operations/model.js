// Model requests outside the session's log. The engine decides on their room and on retries.

import { setTimeout as sleep } from 'node:timers/promises'
import { agentOf, optional, required } from '../dsh.js'

/**
 * Gathers a model's streamed answer.
 * @param {AsyncIterable<any> | Iterable<any>} chunks
 * @param {() => void} [onChunk]
 */
export async function replyOf(chunks, onChunk) {
  let text = ''
  const calls = []
  /** @type {{ kind: string, failure?: any }} */
  let finish = { kind: 'error' }
  for await (const chunk of chunks) {
    onChunk?.()
    if (chunk.type === 'text-delta') text += chunk.text
    if (chunk.type === 'block-end' && chunk.block.type === 'tool-call') calls.push(chunk.block)
    if (chunk.type === 'finish') finish = chunk.reason
  }
  // Not the provider's message, which can quote the request.
  const { code, providerRetryAfterMs } = finish.failure ?? {}
  return { text, calls, finish: finish.kind, failure: code, retryAfterMs: providerRetryAfterMs }
}

/**
 * @param {import('../dsh.js').Context} ctx
 * @param {import('../holds.js').Holds} holds
 */
export function modelOperations(ctx, holds) {
  /** @type {Map<number, AbortController>} */
  const open = new Map()
  let nextRequest = 1

  return /** @satisfies {import('../seam.js').SomeOperations} */ ({
    async lastModel({ sessionId }) {
      const { session } = await agentOf(ctx, sessionId)
      return session.requestHeader()?.config
    },

    async modelLimits({ sessionId, model }) {
      const { session } = await agentOf(ctx, sessionId)
      const llm = required(ctx, 'llm')
      const info = await llm.resolveModelInfo(model.provider, model.model)
      return {
        window: info.context?.contextWindow,
        maxOutput: info.defaultMaxTokens,
        sessionTokens: optional(ctx, 'tokenMeter')?.measure(session).totalTokens,
        retryPolicy: llm.providerRetryPolicy(model.provider),
      }
    },

    openRequest() {
      open.set(nextRequest, new AbortController())
      return nextRequest++
    },

    closeRequest({ request }) {
      open.get(request)?.abort()
      open.delete(request)
    },

    async ask(
      { sessionId, request, prompt, model, maxTokens, history, delayMs, silenceMs, token },
      engineGone,
    ) {
      const { session } = await agentOf(ctx, sessionId)
      const silence = new AbortController()
      const signal = AbortSignal.any([
        engineGone,
        silence.signal,
        open.get(request)?.signal ?? AbortSignal.abort(),
        ...(token ? [holds.cancellation(token)] : []),
      ])
      await sleep(delayMs, undefined, { signal }).catch(() => {})
      if (signal.aborted) return { finish: 'aborted' }
      // The same settings, tools and messages as its last request, so that the provider's cache holds.
      // Without the session's id, DSH uploads none of its log.
      const header = session.requestHeader()
      const route = history && header?.config.model === model.model ? header.config : model
      const prefix = history && {
        ...(header?.tools && { tools: header.tools }),
        toolHistory: session.toolHistory(),
        messages: [...session.deriveMessages(), prompt],
        sessionId,
      }
      const timer = setTimeout(() => silence.abort(), silenceMs)
      try {
        const chunks = required(ctx, 'llm').stream({
          ...route,
          maxTokens,
          messages: [prompt],
          signal,
          ...prefix,
        })
        const reply = await replyOf(chunks, () => timer.refresh())
        return silence.signal.aborted ? { finish: 'silent' } : reply
      } finally {
        clearTimeout(timer)
      }
    },
  })
}
