// Makes pi ask before it uses a tool, which it never does by itself. `dsh-handoff create --to pi` loads this.

const ALLOW = 'Yes'
const ALLOW_FROM_NOW_ON = 'Yes, and do not ask again for this tool'

/** @param {any} pi */
export default function (pi) {
  /** @type {{ unasked: string[], entry: string, refusal: string }} From agent.py. */
  const { unasked, entry, refusal } = JSON.parse(process.env.DSH_HANDOFF_ASK_FIRST ?? '')
  pi.on('tool_call', async (/** @type {any} */ { toolName, input }, /** @type {any} */ { ui }) => {
    if (unasked.includes(toolName)) return undefined
    const what = input.command ?? input.path ?? JSON.stringify(input)
    const choice = await ui.select(`Allow ${toolName}: ${what}`, [ALLOW, ALLOW_FROM_NOW_ON, 'No'])
    if (choice === ALLOW_FROM_NOW_ON) {
      unasked.push(toolName)
      pi.appendEntry(entry, { toolName })
    }
    return choice === ALLOW || choice === ALLOW_FROM_NOW_ON ? undefined : { block: true, reason: refusal }
  })
}
