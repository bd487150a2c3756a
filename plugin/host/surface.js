// Tools, command and settings, as the engine defines them (dsh_handoff.engine.surface).

import { readFileSync } from 'node:fs'

/** @type {{ tools: any[], command: any, settings: Record<string, any>, services: Record<string, string[]> }} */
export const surface = JSON.parse(readFileSync(new URL('../surface.json', import.meta.url), 'utf8'))
