// Installs the engine from the Python sources in this bundle, when the user asks. There is no Python to
// decide anything yet, so this is the one flow that is written in JavaScript.

import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { dirname, isAbsolute, join } from 'node:path'
import { Failure, phraseOf } from './failure.js'
import { BUNDLE_ROOT, PYTHONS_ON_PATH, privateEnvironment, probe, pythonIn, run } from './locate.js'
import { eachLine } from './peer.js'

const INSTALL_TIMEOUT_MS = 15 * 60_000
const ERROR_LINES = 20
// Or else the first handoff would wait several seconds for it.
const COMPILE_RULES = 'from dsh_handoff.redaction import compile_rules; compile_rules()'
const NO_INSTALLER = [
  'It needs uv, or Python 3.11 or later with venv, and neither was found. Install one of them.',
  '需要 uv，或带有 venv 的 Python 3.11 及以上版本，但都没有找到。请先安装其中之一。',
]
export const READY = ['The handoff engine is ready.', '交接引擎已就绪。']
const CANCELLED = new Failure(
  'The set-up was cancelled, and nothing was installed.',
  '安装已取消，没有装入任何内容。',
)

/** @typedef {(environment: string) => string[][]} Recipe Makes an environment, then fills it. */

/**
 * The Pythons that come with DSH. The desktop app passes its runtime folder as an argument.
 * @param {string} home
 */
function shippedPythons(home) {
  const roots = [
    process.env.DSH_PRIMARY_RUNTIME,
    process.env.DSH_BUNDLED_PRIMARY_RUNTIME,
    process.argv[4],
    join(home, 'dsh-runtimes', 'dsh-primary-runtime'),
  ]
  const program = process.platform === 'win32' ? 'python.exe' : 'bin/python3'
  return roots.flatMap((root) =>
    root && isAbsolute(root) ? [[join(root, 'dependencies/python', program)]] : [],
  )
}

/**
 * @param {string} home
 * @returns {AsyncGenerator<Recipe>}
 */
async function* recipes(home) {
  if (await probe(['uv', '--version'], home)) {
    yield (environment) => [
      ['uv', 'venv', '--no-project', '--python', '>=3.11', environment],
      ['uv', 'pip', 'install', '--compile-bytecode', '--python', pythonIn(environment), BUNDLE_ROOT],
    ]
  }
  for (const python of [...shippedPythons(home), ...PYTHONS_ON_PATH]) {
    const check = 'import sys, ensurepip; print(sys.version_info >= (3, 11))'
    if ((await probe([...python, '-I', '-c', check], home)) !== 'True') continue
    yield (environment) => [
      [...python, '-I', '-m', 'venv', environment],
      [
        pythonIn(environment),
        '-I',
        '-m',
        'pip',
        'install',
        '--no-input',
        '--disable-pip-version-check',
        BUNDLE_ROOT,
      ],
    ]
    return
  }
}

/**
 * A package index's address may hold a password.
 * @param {string} output
 */
const withoutPasswords = (output) => output.replace(/\/\/\S*@/g, '//')

/** One installation at a time, which every tab can watch and cancel. */
export class SetUp {
  /** @type {Promise<void> | undefined} */
  #underWay
  #cancelling = new AbortController()
  /** `step` counts from 0: finding an installer, then each command of `#build`. */
  #progress = { startedAt: 0, step: 0, line: '' }
  /** @type {{ outcome: 'failed' | 'cancelled', text: import('./failure.js').Phrase } | undefined} */
  #ended
  /** @type {Map<string, { kind: string, text?: string[] }>} What came of each `/handoff setup`, by its id. */
  commandResults = new Map()
  #engine

  /** @param {import('./engine.js').Engine} engine */
  constructor(engine) {
    this.#engine = engine
  }

  get status() {
    const { startedAt, ...progress } = this.#progress
    const underWay = this.#underWay && { ...progress, seconds: (Date.now() - startedAt) / 1000 }
    return { underWay, ended: this.#ended }
  }

  /**
   * Resolves once the engine answers. Calls that overlap share one installation.
   * @param {string} [commandId]
   */
  run(commandId = '') {
    this.#underWay ??= this.#installIfMissing().finally(() => (this.#underWay = undefined))
    this.commandResults.set(commandId, { kind: 'running' })
    this.#underWay
      .then(
        () => ({ kind: 'success', text: READY }),
        (error) => ({ kind: error === CANCELLED ? 'cancelled' : 'error', text: phraseOf(error) }),
      )
      .then((result) => this.commandResults.set(commandId, result))
    return this.#underWay
  }

  async cancel() {
    this.#cancelling.abort()
    await this.#underWay?.catch(() => {})
  }

  async #installIfMissing() {
    this.#cancelling = new AbortController()
    this.#progress = { startedAt: Date.now(), step: 0, line: '' }
    this.#ended = undefined
    try {
      await this.#engine.request('ping', null).catch(() => {})
      if (this.#engine.missing) await this.#buildWithAnyRecipe()
      await this.#engine.request('ping', null)
    } catch (error) {
      this.#ended = { outcome: error === CANCELLED ? 'cancelled' : 'failed', text: phraseOf(error) }
      throw error
    }
  }

  async #buildWithAnyRecipe() {
    let [en, zh] = NO_INSTALLER
    for await (const recipe of recipes(this.#engine.home)) {
      try {
        return await this.#build(recipe)
      } catch (error) {
        if (this.#cancelling.signal.aborted) throw CANCELLED
        const said = withoutPasswords(String(error).trim().split('\n').slice(-ERROR_LINES).join('\n'))
        en = `The installer said:\n${said}`
        zh = `安装程序的输出：\n${said}`
      }
    }
    throw new Failure(
      `The handoff engine was not set up. ${en}\nMend that, then set it up again.`,
      `交接引擎未能安装。${zh}\n解决后请重新安装。`,
    )
  }

  /**
   * Builds beside the final place and renames, so that a half-made environment is never found.
   * @param {Recipe} recipe
   */
  async #build(recipe) {
    const { home } = this.#engine
    const target = privateEnvironment(home)
    await mkdir(dirname(target), { recursive: true, mode: 0o700 })
    const draft = await mkdtemp(`${target}.draft-`)
    try {
      for (const [index, command] of [
        ...recipe(draft),
        [pythonIn(draft), '-I', '-c', COMPILE_RULES],
      ].entries()) {
        Object.assign(this.#progress, { step: index + 1, line: '' })
        const running = run(command, home, INSTALL_TIMEOUT_MS, this.#cancelling.signal)
        for (const output of [running.child.stdout, running.child.stderr]) {
          if (output) eachLine(output, (line) => this.#heard(line.trim()))
        }
        await running
      }
      await rm(target, { recursive: true, force: true })
      await rename(draft, target)
    } finally {
      // A cancelled installer may still be writing.
      await rm(draft, { recursive: true, force: true, maxRetries: 5 })
    }
  }

  /** @param {string} line */
  #heard(line) {
    if (line) this.#progress.line = withoutPasswords(line)
  }
}
