// Gives pi the ledger back after a compaction. `dsh-handoff install --agent pi` wrote this file.
import { execFile } from 'node:child_process'

const [program, ...words] = ['the hook']

/** @param {any} pi */
export default function (pi) {
  // pi logs what an extension sends as if the user had typed it.
  pi.on('input', (/** @type {any} */ { source, text }) => {
    if (source === 'extension') pi.appendEntry('dsh-handoff-untyped', { text })
  })
  pi.on('session_compact', async (/** @type {unknown} */ _, /** @type {any} */ context) => {
    const log = context.sessionManager.getSessionFile()
    const answer = await new Promise((resolve) => {
      const hook = execFile(program, words, { timeout: 60_000 }, (error, out) => resolve(error ? '' : out))
      hook.stdin?.on('error', () => {}).end(JSON.stringify({ transcript_path: log }))
    })
    if (!answer) return
    const content = JSON.parse(answer).hookSpecificOutput.additionalContext
    pi.sendMessage({ customType: 'dsh-handoff', content, display: false })
  })
}
