// What the page knows of one session's handoff. It outlives the components, so that an error or an edited
// narrative is still there after a look at another session.

import { call, Failure, remote } from './api.js'
import { ctx } from './page.js'

/**
 * @typedef {object} State
 * @property {import('./types.js').Status} [status]
 * @property {Failure} [problem] Why there is no status.
 * @property {string} [doing] The action under way.
 * @property {{ message: string, retry: () => void }} [error] Of the last action.
 * @property {string} [outcome] What the last action answered.
 * @property {{ kind: string, text?: string }} [answer] Of the last `/handoff` typed in this tab.
 * @property {string} focus
 * @property {string} preset
 * @property {string} model As JSON, since it is the value of an option.
 * @property {string} [narrative] Set from the first preview on.
 * @property {import('./types.js').Preview} [preview]
 */

/** @type {Map<string, Session>} */
const sessions = new Map()

/** @param {string} id */
export function sessionOf(id) {
  const session = sessions.get(id) ?? new Session(id)
  sessions.set(id, session)
  return session
}

export class Session {
  /** @type {State} */
  #state = { focus: '', preset: '', model: '' }
  /** @type {Set<() => void>} */
  #listeners = new Set()
  #asking = Promise.resolve()
  #askWaits = false
  #previews = 0

  /** @param {string} id */
  constructor(id) {
    this.id = id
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
    for (const listener of this.#listeners) listener()
  }

  /** Resolves with a status that was asked for after this call. However many call, one request waits. */
  refresh() {
    if (!this.#askWaits) {
      this.#askWaits = true
      this.#asking = this.#asking.then(async () => {
        this.#askWaits = false
        await call('status', { sessionId: this.id }).then(
          (status) => this.set({ status, problem: undefined }),
          (problem) => this.set({ problem }),
        )
      })
    }
    return this.#asking
  }

  /** With the narrative of the preview. If there is none, the model is asked. */
  handOff() {
    const after = this.#state.status?.successor?.handoffId
    return this.#act('handOff', async () => {
      await call('handOff', { ...this.#draft(), after })
      this.discardPreview()
    })
  }

  discardPreview() {
    this.#previews++
    this.set({ narrative: undefined, preview: undefined })
  }

  writeNarrative() {
    return this.#act('preview', async () => {
      const preview = await call('preview', this.#draft())
      this.set({ preview, narrative: preview.narrative })
    })
  }

  /** Brings the brief up to date with the narrative as it is edited. */
  async redrawPreview() {
    const turn = ++this.#previews
    /** @type {Partial<State>} */
    const changes = await call('preview', this.#draft()).then(
      (preview) => ({ preview, error: undefined }),
      ({ message }) => ({ error: { message, retry: () => this.redrawPreview() } }),
    )
    if (turn === this.#previews && !this.#state.doing) this.set(changes)
  }

  /** @param {boolean} on */
  remind(on) {
    return this.#act('remind', () => call('remind', { sessionId: this.id, on }))
  }

  /**
   * @param {'copy' | 'move'} how
   * @param {string} workspaceId
   */
  relocate(how, workspaceId) {
    return this.#act(how, async () => {
      const { result } = await remote(
        ctx.remote.commands.execute(this.id, `/handoff ${how} ${workspaceId}`, []),
      )
      if (result.kind === 'error') throw new Failure(result.text)
      this.set({ outcome: result.text })
    })
  }

  #draft() {
    const { focus, preset, model, narrative } = this.#state
    return {
      sessionId: this.id,
      focus,
      preset: preset || null,
      model: model ? JSON.parse(model) : null,
      narrative,
    }
  }

  /**
   * @param {string} doing
   * @param {() => Promise<unknown>} work
   */
  async #act(doing, work) {
    if (this.#state.doing) return
    this.set({ doing, error: undefined, outcome: undefined })
    await work().catch(({ message }) => this.set({ error: { message, retry: () => this.#act(doing, work) } }))
    await this.refresh()
    this.set({ doing: undefined })
  }
}
