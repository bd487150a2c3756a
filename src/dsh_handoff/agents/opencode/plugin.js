// Gives OpenCode the ledger back after a compaction. `dsh-handoff install --agent opencode` wrote this file.
import { execFile } from 'node:child_process'

const [program, ...words] = ['the hook']

/** @param {string} sessionID @returns {Promise<string>} The ledger as JSON, or nothing. */
function ask(sessionID) {
  return new Promise((resolve) => {
    const hook = execFile(program, words, { timeout: 60_000 }, (error, out) => resolve(error ? '' : out))
    hook.stdin?.on('error', () => {}).end(JSON.stringify({ sessionID }))
  })
}

export const DshHandoff = async () => {
  /** Asked once for each summary, so that the provider's cache of the prompt holds. */
  const answers = new Map()
  return {
    // What this adds is not stored, so it is added to every request.
    /** @param {unknown} _ @param {{messages: any[]}} request */
    'experimental.chat.messages.transform': async (_, { messages }) => {
      const summary = messages.findLast(({ info }) => info.summary === true && info.finish && !info.error)
      if (!summary) return
      const { id, sessionID } = summary.info
      if (!answers.has(id)) answers.set(id, ask(sessionID))
      const answer = await answers.get(id)
      if (!answer) return
      const text = `\n\n${JSON.parse(answer)}`
      summary.parts.push({
        id: `${id}_ledger`,
        messageID: id,
        sessionID,
        type: 'text',
        text,
        synthetic: true,
      })
    },
  }
}
