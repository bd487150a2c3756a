// A failure in both languages, as the engine's errors are. The entry point that shows it chooses one.

/** @typedef {[en: string, zh: string]} Phrase */

export class Failure extends Error {
  /**
   * @param {string} en
   * @param {string} zh
   */
  constructor(en, zh) {
    super(en)
    /** @type {Phrase} */
    this.phrase = [en, zh]
  }
}

/**
 * DSH's own errors come in one language only.
 * @param {unknown} error
 * @returns {Phrase}
 */
export function phraseOf(error) {
  return error instanceof Failure ? error.phrase : [messageOf(error), messageOf(error)]
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error)
}
