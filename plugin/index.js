// The host half of the plugin. It registers, forwards and carries out; the Python engine decides.

import { CompactionNotes } from './host/compaction.js'
import { Confirmations } from './host/confirmations.js'
import { Diversions } from './host/diversions.js'
import { missingServices, optional } from './host/dsh.js'
import { Engine } from './host/engine.js'
import { registerCommand, registerTools } from './host/entry-points.js'
import { Headless } from './host/headless.js'
import { Holds } from './host/holds.js'
import { messageOperations } from './host/operations/messages.js'
import { modelOperations } from './host/operations/model.js'
import { readingOperations } from './host/operations/reading.js'
import { relocationOperations } from './host/operations/relocation.js'
import { sessionOperations } from './host/operations/sessions.js'
import { workOperations } from './host/operations/work.js'
import { servePanel } from './host/panel.js'
import { settingValues } from './host/settings.js'
import { SetUp } from './host/setup.js'
import { standInForFailedSummaries } from './host/stand-in.js'
import { followSteps } from './host/steps.js'

export { Config } from './host/settings.js'
export const name = 'handoff'
export const inject = ['agents', 'sessions', 'tools']

/**
 * @param {import('./host/dsh.js').Context} ctx
 * @param {Record<string, any>} config
 */
export function apply(ctx, config) {
  const engine = new Engine(ctx)
  const holds = new Holds(ctx)
  const diversions = new Diversions(ctx, engine)
  const headless = new Headless(ctx)
  const compactionNotes = new CompactionNotes(ctx, engine)
  const confirmations = new Confirmations(ctx)
  engine.operations = /** @satisfies {import('./host/seam.js').Operations} */ ({
    ...readingOperations(ctx),
    ...sessionOperations(ctx),
    ...messageOperations(ctx),
    ...workOperations(ctx),
    ...modelOperations(ctx, holds),
    ...holds.operations(),
    ...diversions.operations(),
    ...headless.operations(),
    ...compactionNotes.operations(),
    ...relocationOperations(ctx, holds),
    ...registerTools(ctx, engine),
  })
  const setUp = new SetUp(engine)
  /** @type {Map<string, string>} The language of the page that last showed each session. */
  const pageLanguages = new Map()
  servePanel(ctx, engine, setUp, pageLanguages)
  ctx.inject(['commands'], (/** @type {unknown} */ inner) => {
    if (optional(inner, 'commands')) registerCommand(inner, engine, setUp, pageLanguages)
  })
  followSteps(ctx, engine, [headless, diversions, holds, confirmations], confirmations)
  standInForFailedSummaries(ctx, engine)

  const configure = () => engine.tell('configure', { values: settingValues(config) })
  ctx.on('loader/volatile-update', configure)
  engine.onStart = async () => {
    configure()
    // The services that recovery needs may load after this plugin.
    await ctx.get('loader')?.await()
    engine.tell('ready', {
      profile: ctx.get('profileContext')?.name,
      missingServices: missingServices(ctx),
      spillRoot: ctx.get('spillStore')?.root,
      listsSessions: Boolean(optional(ctx, 'sessionController')),
    })
  }
  engine.onExit = () => holds.releaseAll()
  ctx.effect(() => {
    engine.start()
    return () => Promise.all([setUp.cancel(), engine.stop()])
  })
}
