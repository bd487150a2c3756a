// Watches DSH's request for a compaction summary. If that fails, the engine says whether to try again, or gives
// a text to take the summary's place. With no answer from the engine, the failure reaches DSH as it was.

import { setTimeout as sleep } from 'node:timers/promises'
import { optional } from './dsh.js'
import { messageOf } from './failure.js'
import { replyOf } from './operations/model.js'

// The engine reads the whole session before it agrees, and the turn is otherwise lost.
const WAIT_MS = 20_000

/** @param {string} text */
function chunksOf(text) {
  return [
    { type: 'block-start', index: 0, blockType: 'text' },
    { type: 'text-delta', index: 0, text },
    { type: 'block-end', index: 0, block: { type: 'text', text } },
    { type: 'finish', reason: { kind: 'stop' } },
  ]
}

/**
 * @param {import('./dsh.js').Context} ctx
 * @param {import('./engine.js').Engine} engine
 */
export function standInForFailedSummaries(ctx, engine) {
  /** @type {WeakSet<object>} Our own further attempts, which pass the same hook. */
  const repeated = new WeakSet()

  /**
   * @param {any} options
   * @param {any[]} chunks
   * @param {number} retries
   * @returns {Promise<{ retryInMs: number | null, text: string | null } | undefined>}
   */
  async function remedy({ sessionId, provider, signal }, chunks, retries) {
    const reply = await replyOf(chunks)
    const usable = ['stop', 'tool-calls'].includes(reply.finish) && reply.text.trim()
    if (usable || reply.finish === 'aborted' || !engine.expected) return undefined
    const llm = ctx.get('llm')
    const known = llm.listProviders().some((/** @type {any} */ { id }) => id === provider)
    const answer = engine.request('compaction.summaryFailed', {
      sessionId,
      reply: { ...reply, text: '', calls: [] },
      retries,
      retryPolicy: known ? llm.providerRetryPolicy(provider) : undefined,
      sameProvider: ctx.sessions.get(sessionId)?.requestHeader()?.config.provider === provider,
    })
    return Promise.race([answer, sleep(WAIT_MS, undefined, { signal, ref: false }).catch(() => undefined)])
  }

  /**
   * @param {any} options
   * @param {AsyncIterable<any>} firstAttempt
   */
  async function* watched(options, firstAttempt) {
    let attempt = firstAttempt
    for (let retries = 0; ; retries++) {
      const chunks = []
      for await (const chunk of attempt) chunks.push(chunk)
      const decided = await remedy(options, chunks, retries).catch((error) => engine.warn(messageOf(error)))
      if (!decided || options.signal?.aborted) return yield* chunks
      if (decided.text)
        return yield* [...chunks.filter(({ type }) => type === 'usage'), ...chunksOf(decided.text)]
      await sleep(decided.retryInMs ?? 0, undefined, { signal: options.signal }).catch(() => {})
      const again = { ...options }
      repeated.add(again)
      attempt = ctx.get('llm').stream(again)
    }
  }

  ctx.on('llm/stream', (/** @type {any} */ options, /** @type {() => AsyncIterable<any>} */ next) =>
    options.purpose === 'compaction' && optional(ctx, 'llm') && options.sessionId && !repeated.has(options)
      ? watched(options, next())
      : next(),
  )
}
