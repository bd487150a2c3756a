// What the user has chosen or edited for a session's next handoff. It survives a reload of the tab.

/**
 * @typedef {object} Draft
 * @property {string} focus
 * @property {string} preset
 * @property {string} model As JSON, since it is the value of an option.
 * @property {string} [narrative] Set once the user has edited it.
 * @property {number} [writtenAt] The session's step that the edited narrative describes.
 * @property {string} [madeAfter] The session's latest handoff when the draft was begun.
 */

/** @type {Draft} */
export const EMPTY_DRAFT = { focus: '', preset: '', model: '' }

/** @param {string} sessionId */
const keyOf = (sessionId) => `dsh-handoff.draft.${sessionId}`

/**
 * The names of the parts that the user has set.
 * @param {Draft} draft
 */
export function partsOf(draft) {
  const chosen = /** @type {const} */ (['focus', 'preset', 'model']).filter((part) => draft[part])
  return draft.narrative === undefined ? chosen : [...chosen, 'narrative']
}

/**
 * @param {string} sessionId
 * @returns {Draft}
 */
export function loadDraft(sessionId) {
  return JSON.parse(sessionStorage.getItem(keyOf(sessionId)) ?? 'null') ?? EMPTY_DRAFT
}

/**
 * @param {string} sessionId
 * @param {Draft} draft
 */
export function saveDraft(sessionId, draft) {
  if (partsOf(draft).length > 0) sessionStorage.setItem(keyOf(sessionId), JSON.stringify(draft))
  else sessionStorage.removeItem(keyOf(sessionId))
}

/**
 * The draft as the engine takes it.
 * @param {string} sessionId
 * @param {Draft} draft
 */
export function draftParams(sessionId, { focus, preset, model, narrative, writtenAt }) {
  return {
    sessionId,
    focus,
    preset: preset || null,
    model: model ? JSON.parse(model) : null,
    narrative,
    writtenAt,
  }
}
