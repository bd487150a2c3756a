// The routes that the panel calls, and the files that it is made of. DSH admits only its signed-in owner.

import { readdirSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { extname } from 'node:path'
import { STOPPED } from './engine.js'
import { messageOf, phraseOf } from './failure.js'
import { surface } from './surface.js'

const CLIENT = new URL('../client/', import.meta.url)
/** @type {Record<string, string>} */
const CONTENT_TYPES = { '.js': 'text/javascript', '.css': 'text/css' }
// The page asks for these unprompted, which must not start a search for Python or cut a back-off short.
const LOOKS = ['revision', 'status', 'saving', 'chain', 'origin', 'warnings', 'wasUsed', 'commandResult']
const ACTIONS = [
  'preview',
  'writeNarrative',
  'discardNarrative',
  'handOff',
  'cancel',
  'skipNarrative',
  'dismiss',
  'document',
  'remind',
  'checkSettings',
]

/**
 * @param {import('./engine.js').Engine} engine
 * @param {import('./setup.js').SetUp} setUp
 * @returns {Record<string, (params: unknown) => unknown>}
 */
function calls(engine, setUp) {
  /** @param {string} name */
  const forward = (name) => (/** @type {unknown} */ params) => {
    if (LOOKS.includes(name) && !engine.expected) throw STOPPED
    return engine.request(`panel.${name}`, params)
  }
  return {
    ...Object.fromEntries([...LOOKS, ...ACTIONS].map((name) => [name, forward(name)])),
    commandResult: (/** @type {any} */ params) =>
      setUp.commandResults.get(params.id) ?? forward('commandResult')(params),
    schema: () => surface.settings,
    engine: () => ({ state: engine.state, ...setUp.status }),
    start: () => engine.request('ping', null),
    // How it goes is read from `engine`, so that no request has to stay open for minutes.
    setUp: () => void setUp.run().catch(() => {}),
    cancelSetUp: () => setUp.cancel(),
  }
}

/**
 * @param {import('./dsh.js').Context} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {import('./setup.js').SetUp} setUp
 * @param {Map<string, string>} pageLanguages
 */
export function servePanel(ctx, engine, setUp, pageLanguages) {
  ctx.inject(['connection'], (/** @type {import('./dsh.js').Context} */ { connection }) => {
    /**
     * @param {string} method
     * @param {string} path
     * @param {(request: Request) => Promise<Response>} fetch
     */
    const route = (method, path, fetch) =>
      connection.fetch.register({
        path: `/api/handoff/${path}`,
        methods: [method],
        requestBody: 'buffered',
        fetch,
      })

    for (const [name, call] of Object.entries(calls(engine, setUp))) {
      route('POST', name, async (request) => {
        try {
          const params = await request.json()
          const language = request.headers.get('content-language')
          if (language && params?.sessionId) pageLanguages.set(params.sessionId, language)
          return Response.json({ value: (await call(params)) ?? null })
        } catch (error) {
          return Response.json({ error: messageOf(error), phrase: phraseOf(error), engine: engine.state })
        }
      })
    }
    for (const file of readdirSync(CLIENT).filter((name) => extname(name) in CONTENT_TYPES)) {
      const headers = {
        'content-type': `${CONTENT_TYPES[extname(file)]}; charset=utf-8`,
        'cache-control': 'no-cache',
      }
      route(
        'GET',
        `client/${file}`,
        async () => new Response(await readFile(new URL(file, CLIENT)), { headers }),
      )
    }
  })
}
