// Finds a Python that holds the engine of this bundle's version. Nothing is installed or downloaded here.

import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { Failure } from './failure.js'

export const BUNDLE_ROOT = fileURLToPath(new URL('../..', import.meta.url))
/** @type {string} */
const VERSION = JSON.parse(await readFile(join(BUNDLE_ROOT, 'package.json'), 'utf8')).version
export const PYTHONS_ON_PATH = [['python3'], ['python'], ['py', '-3']]

// -E and -P keep PYTHONPATH and the current folder off the import path. -I would also hide `pip install --user`.
const FLAGS = ['-E', '-P', '-X', 'utf8']
const PROBE_TIMEOUT_MS = 30_000

/**
 * Runs a program from DSH's home, because Windows looks for programs in the current folder first.
 * @param {string[]} argv
 * @param {string} home
 * @param {number} timeout
 * @param {AbortSignal} [signal]
 */
export function run([program, ...args], home, timeout, signal) {
  // Otherwise Windows' Python install manager downloads a Python when it is asked for one.
  const env = { ...process.env, PYTHON_MANAGER_AUTOMATIC_INSTALL: 'false' }
  return promisify(execFile)(program, args, { cwd: home, env, timeout, signal, windowsHide: true })
}

/**
 * What a program prints, or undefined when it is absent or fails, as the stub Pythons of macOS and Windows do.
 * @param {string[]} argv
 * @param {string} home
 */
export async function probe(argv, home) {
  try {
    return (await run(argv, home, PROBE_TIMEOUT_MS)).stdout.trim()
  } catch {
    return undefined
  }
}

/**
 * The environment that `/handoff setup` makes.
 * @param {string} home
 */
export function privateEnvironment(home) {
  return join(home, 'dsh-handoff-engine', VERSION)
}

/** @param {string} environment */
export function pythonIn(environment) {
  return join(environment, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python')
}

/**
 * @param {string} home
 * @returns {AsyncGenerator<string[]>}
 */
async function* candidates(home) {
  // Only `dsh-handoff install` writes this file.
  const recorded = await readFile(join(BUNDLE_ROOT, 'plugin', 'interpreter.txt'), 'utf8').catch(() => '')
  if (recorded) yield [recorded]
  yield [pythonIn(privateEnvironment(home))]
  const behindCommand = await probe(['dsh-handoff', 'interpreter'], home)
  if (behindCommand) yield [behindCommand]
  yield* PYTHONS_ON_PATH
}

/**
 * @param {string} home DSH's home folder.
 * @returns {Promise<string[]>} The command that starts the engine.
 */
export async function locateEngine(home) {
  let otherVersion
  for await (const python of candidates(home)) {
    const version = await probe(
      [...python, ...FLAGS, '-c', 'import dsh_handoff as d; print(d.__version__)'],
      home,
    )
    if (version === VERSION) return [...python, ...FLAGS, '-m', 'dsh_handoff.engine.main']
    otherVersion ??= version
  }
  const [en, zh] = otherVersion
    ? [
        `The handoff engine is version ${otherVersion}, and the plugin is ${VERSION}.`,
        `交接引擎的版本是 ${otherVersion}，而插件是 ${VERSION}。`,
      ]
    : ['The handoff engine, a Python program, is not installed.', '交接引擎（一个 Python 程序）尚未安装。']
  throw new Failure(
    `${en} Type /handoff setup to install it in a private environment, which downloads what it ` +
      'needs. If you have the dsh-handoff command, you can run `dsh-handoff install` instead.',
    `${zh}输入 /handoff setup 可将它装入独立环境，这会下载所需的软件包。如果已有 dsh-handoff 命令，也可以运行 \`dsh-handoff install\`。`,
  )
}
