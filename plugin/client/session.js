// What the page knows of one session. The engine owns every operation and tells all tabs the same status;
// a tab owns only its user's draft. This outlives the components, and so a look at another session.

import { call, remote } from './api.js'
import { draftParams, EMPTY_DRAFT, loadDraft, partsOf, saveDraft } from './draft.js'
import { ctx } from './page.js'

/**
 * @typedef {object} State
 * @property {import('./types.js').Status} [status]
 * @property {import('./api.js').Failure} [problem] Why there is no status.
 * @property {import('./draft.js').Draft} draft
 * @property {string} [passedOverBy] The handoff that went out without the draft.
 * @property {string} [starting] The kind of operation that this tab has asked for, until it is answered.
 * @property {{ message: string, retry: () => void }} [error] Of a call that the engine has no record of.
 * @property {{ kind: string, text?: string }} [answer] Of the last `/handoff` typed in this tab.
 * @property {boolean} [previewing]
 * @property {boolean} [stayedForUser] The tab did not follow a handoff, because its user was busy.
 */

const FAILED_LOOKS_IN_A_MOVE = 20

/** @type {Map<string, Session>} */
const sessions = new Map()

/** @param {string} id */
export function sessionOf(id) {
  const session = sessions.get(id) ?? new Session(id)
  sessions.set(id, session)
  return session
}

/** @param {State} state */
export function isBusy({ starting, status }) {
  return Boolean(starting || status?.underWay.length)
}

export class Session {
  /** @type {State} */
  #state
  /** @type {Set<() => void>} */
  #listeners = new Set()
  #asking = Promise.resolve()
  #askWaits = false
  #revision = ''
  #failedLooks = 0
  /** @type {string | undefined} The handoff that the user saw at the last click, so that a retry adds none. */
  #after
  /** Whether the tab has just come here by following a handoff. */
  justFollowed = false

  /** @param {string} id */
  constructor(id) {
    this.id = id
    this.#state = { draft: loadDraft(id) }
  }

  getSnapshot() {
    return this.#state
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** @param {Partial<State>} changes */
  set(changes) {
    this.#state = { ...this.#state, ...changes }
    if (changes.draft) saveDraft(this.id, changes.draft)
    for (const listener of this.#listeners) listener()
  }

  /** Resolves with a status that was asked for after this call. However many call, one request waits. */
  refresh = () => {
    if (!this.#askWaits) {
      this.#askWaits = true
      this.#asking = this.#asking.then(async () => {
        this.#askWaits = false
        try {
          const status = await call('status', { sessionId: this.id })
          this.#failedLooks = 0
          this.set({ status, problem: undefined, ...(await this.#fateOfDraft(status)) })
        } catch (error) {
          const problem = /** @type {import('./api.js').Failure} */ (error)
          // For a moment, a session that is being moved cannot be read.
          const moving = problem.engine === 'running' && this.#state.status?.unfinished === 'move'
          if (!moving || ++this.#failedLooks > FAILED_LOOKS_IN_A_MOVE) this.set({ problem })
        }
      })
    }
    return this.#asking
  }

  refreshIfChanged = async () => {
    const revision = await call('revision').catch(() => '')
    if (!revision || revision !== this.#revision) this.refresh()
    this.#revision = revision
  }

  /** @param {Partial<import('./draft.js').Draft>} changes */
  edit(changes) {
    const { draft, status } = this.#state
    const madeAfter = partsOf(draft).length > 0 ? draft.madeAfter : status?.successor?.handoffId
    const edited = { ...draft, ...changes, madeAfter }
    this.set({ draft: edited, ...(partsOf(edited).length === 0 && { passedOverBy: undefined }) })
  }

  get draftParams() {
    return draftParams(this.id, this.#state.draft)
  }

  handOff() {
    this.#after = this.#state.status?.successor?.handoffId
    return this.retryHandOff()
  }

  retryHandOff() {
    return this.#start('handoff', () => call('handOff', { ...this.draftParams, after: this.#after }))
  }

  /** An edit is given up only once its replacement is there. */
  writeNarrative() {
    const replaced = this.#state.draft.narrative
    return this.#start('preview', async () => {
      await call('writeNarrative', this.draftParams)
      if (this.#state.draft.narrative === replaced) this.edit({ narrative: undefined, writtenAt: undefined })
    })
  }

  discardNarrative() {
    this.edit({ narrative: undefined, writtenAt: undefined })
    return this.tell('discardNarrative')
  }

  /**
   * @param {'copy' | 'move'} how
   * @param {string} workspaceId
   */
  relocate(how, workspaceId) {
    return this.#start(how, () =>
      remote(ctx.remote.commands.execute(this.id, `/handoff ${how} ${workspaceId}`, [])),
    )
  }

  /**
   * Makes a quick call, whose effect shows in the status.
   * @param {'cancel' | 'skipNarrative' | 'dismiss' | 'discardNarrative' | 'remind'} route
   * @param {object} [params]
   */
  async tell(route, params) {
    await call(route, { sessionId: this.id, ...params }).catch(({ message }) =>
      this.set({ error: { message, retry: () => this.tell(route, params) } }),
    )
    await this.refresh()
  }

  /**
   * Resolves with whether it went through.
   * @param {string} kind
   * @param {() => Promise<unknown>} request
   */
  async #start(kind, request) {
    if (isBusy(this.#state)) return false
    const endedBefore = this.#state.status?.ended?.id
    this.set({ starting: kind, error: undefined })
    const failure = await request().then(
      () => undefined,
      (error) => error,
    )
    await this.refresh()
    const { status, problem } = this.#state
    const engineTells = !problem && status?.ended && status.ended.id !== endedBefore
    const retry = () => this.#start(kind, request)
    this.set({
      starting: undefined,
      error: failure && !engineTells ? { message: failure.message, retry } : undefined,
    })
    return !failure
  }

  /**
   * After a handoff, whoever started it, the draft is cleared only if that handoff holds all of it.
   * @param {import('./types.js').Status} status
   * @returns {Promise<Partial<State>>}
   */
  async #fateOfDraft({ successor }) {
    const { draft, passedOverBy } = this.#state
    if (!successor || partsOf(draft).length === 0) return {}
    if ([draft.madeAfter, passedOverBy].includes(successor.handoffId)) return {}
    const used = (await call('wasUsed', this.draftParams)) && draft === this.#state.draft
    return used ? { draft: EMPTY_DRAFT, passedOverBy: undefined } : { passedOverBy: successor.handoffId }
  }
}
