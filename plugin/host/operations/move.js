// Moving a session under its own id. DSH has no call for that, so this module uses its
// private parts: the effect that owns an agent, the controller's table of loads under way, three members
// of the agent, the hook that sees an event before it is sent, and the registry's index of headers.
// `canMove` says whether they are there.

import { dirname } from 'node:path'
import { agentOf, lastEvent, optional, required, wake } from '../dsh.js'
import { Failure } from '../failure.js'
import { firstSystemMessage, movedHistory } from '../seeds.js'

/** @typedef {import('../dsh.js').Context} Context */
/** @typedef {import('../dsh.js').Agent} Agent */

// How long prompts wait for a new engine to repair a move that the last one left half done.
const REPAIR_WAIT_MS = 20_000

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @returns {{ dispose: () => Promise<void>, loads: Map<string, Promise<Agent>> } | undefined}
 */
function privateParts(ctx, agent) {
  const owner = optional(ctx, 'sessionController')?.agents
  const dispose = [...(owner?.ctx?.fiber?._disposables ?? [])].find(
    (effect) => effect[Symbol.for('cordis.effect')]?.label === `agentLoop.lifecycle(${agent.id})`,
  )
  const stored = optional(ctx, 'sessionPersistence')?.locate?.(agent.session.header)?.kind === 'jsonl'
  const usable = dispose && stored && owner.resumes instanceof Map && agent.wakeDriver
  return usable ? { dispose, loads: owner.resumes } : undefined
}

/** A session between its unloading and its next load. Whoever asks for it meanwhile waits. */
class Unloaded {
  /** @type {PromiseWithResolvers<Agent>} */
  #loaded = Promise.withResolvers()
  /** Never rejects, since perhaps nobody waits. */
  reloaded = this.#loaded.promise.catch(() => {})
  /** @type {{ close(): Promise<void> } | undefined} Keeps other processes from the old log. */
  #lock
  #ctx
  #agent
  #parts

  /**
   * @param {Context} ctx
   * @param {Agent} agent
   */
  constructor(ctx, agent) {
    const parts = privateParts(ctx, agent)
    if (!parts)
      throw new Failure('This version of DSH cannot unload a session.', '此版本的 DSH 无法卸载会话。')
    this.#ctx = ctx
    this.#agent = agent
    this.#parts = parts
  }

  async unload() {
    const agent = this.#agent
    this.#parts.loads.set(agent.id, this.#loaded.promise)
    // The queue stays in the log, which DSH would otherwise empty, and starts no turn here.
    const cancel = agent.cancel.bind(agent)
    agent.cancel = (/** @type {unknown} */ cause) => cancel(cause, { keepInbox: true })
    agent.wakeDriver = () => {}
    // A tab that is told of the removal gives the session up for good. Untold, it carries on.
    const tellTabsAgain = this.#ctx.on(
      'internal/dispatch',
      (/** @type {string} */ _, /** @type {string} */ name, /** @type {string[]} */ args) => {
        if (name === 'api-session/removed' && args[0] === agent.id) args[0] = `${agent.id}:moving`
      },
      { global: true },
    )
    try {
      await this.#parts.dispose()
    } finally {
      tellTabsAgain()
    }
    this.#lock = await required(this.#ctx, 'sessionPersistence').open(agent.id, 'write')
  }

  /**
   * DSH writes the new log, whole or not at all, and then has to be able to read it.
   * @param {string} cwd
   * @param {import('../dsh.js').Message} brief
   */
  async writeIn(cwd, brief) {
    const { session } = this.#agent
    const persistence = required(this.#ctx, 'sessionPersistence')
    await this.unlock()
    const { inheritedEventCount } = session
    const log = await persistence.create({ ...session.header, cwd }, { inheritedEventCount })
    try {
      await log.append(movedHistory(session, cwd, brief))
      await log.read()
    } finally {
      await log.close()
    }
  }

  async unlock() {
    await this.#lock?.close()
  }

  async reload() {
    await this.unlock().catch(() => {})
    this.#parts.loads.delete(this.#agent.id)
    this.#loaded.resolve(agentOf(this.#ctx, this.#agent.id))
    await this.#loaded.promise
  }
}

/**
 * Lets the turn under way end, and no queued one begin.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {AbortSignal} engineGone
 */
function betweenTurns(ctx, agent, engineGone) {
  Object.defineProperty(agent.inbox, 'hasPending', { value: false, configurable: true })
  return new Promise((resolve) => {
    const end = () => {
      stopListening()
      engineGone.removeEventListener('abort', end)
      // The loop looks at the queue once more just after it has gone idle.
      queueMicrotask(() => resolve(delete agent.inbox.hasPending))
    }
    const stopListening = ctx.on('agent/status', (/** @type {any} */ changed) => {
      if (changed.agent === agent && changed.status === 'idle') end()
    })
    engineGone.addEventListener('abort', end)
  })
}

/**
 * @param {Context} ctx
 * @param {import('../holds.js').Holds} holds
 */
export function moveOperations(ctx, holds) {
  /** @type {Map<string, Unloaded>} */
  const unloaded = new Map()

  /** @param {string} sessionId */
  async function reload(sessionId) {
    const session = unloaded.get(sessionId)
    unloaded.delete(sessionId)
    await session?.reload()
  }

  return /** @satisfies {import('../seam.js').SomeOperations} */ ({
    async canMove({ sessionId }) {
      return Boolean(privateParts(ctx, await agentOf(ctx, sessionId)))
    },

    async holdBetweenTurns({ sessionId }, engineGone) {
      const agent = await agentOf(ctx, sessionId)
      const running = agent.status === 'running'
      if (running) await betweenTurns(ctx, agent, engineGone)
      const token = await holds.operations().hold({ sessionId })
      const cancelled = running && lastEvent(agent.session, 'turn/end')?.data.reason.reason?.kind === 'user'
      // Takes effect when the hold ends.
      if (running && !cancelled && agent.inbox.nextTurn.length > 0) wake(agent)
      return { token, cancelled }
    },

    async logFolders({ sessionId, cwd }) {
      const { session } = await agentOf(ctx, sessionId)
      firstSystemMessage(session)
      const persistence = required(ctx, 'sessionPersistence')
      const folder = (/** @type {object} */ header) => dirname(persistence.locate(header).path)
      return { old: folder(session.header), new: folder({ ...session.header, cwd }) }
    },

    async unload({ sessionId }, engineGone) {
      const session = new Unloaded(ctx, await agentOf(ctx, sessionId))
      unloaded.set(sessionId, session)
      const unloading = session.unload()
      const abandon = async () => {
        await unloading.then(() => session.unlock()).catch(() => {})
        const giveUp = () => unloaded.get(sessionId) === session && reload(sessionId).catch(() => {})
        setTimeout(giveUp, REPAIR_WAIT_MS).unref()
      }
      engineGone.addEventListener('abort', abandon)
      session.reloaded.then(() => engineGone.removeEventListener('abort', abandon))
      await unloading
    },

    async writeMoved({ sessionId, cwd, brief }) {
      const session = unloaded.get(sessionId)
      if (!session) throw new Failure('The session was loaded again meanwhile.', '会话在此期间又被加载了。')
      await session.writeIn(cwd, brief)
    },

    async keepHeld({ sessionId }) {
      holds.outliveEngine(await agentOf(ctx, sessionId), REPAIR_WAIT_MS)
    },

    async relist({ sessionId }) {
      const registry = required(ctx, 'workspaceRegistry')
      const { header } = await required(ctx, 'sessionPersistence').stat(sessionId)
      // DSH does not start while two workspaces list one session, and hides a listing that is out of date.
      for (const workspace of registry.list()) await workspace.detachSession(sessionId)
      // Unless the session is loaded here, the registry goes by the header that it saw before the move.
      if (!ctx.agents.get(sessionId)) await registry.indexHeader(header)
      await (await registry.create(header.cwd)).attachSession(sessionId)
    },

    reload: ({ sessionId }) => reload(sessionId),
  })
}
