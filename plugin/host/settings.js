// The settings schema in the form that DSH takes. Every field is volatile, so changes need no restart.

import z from '@deepseek-ai/schemastery'
import { surface } from './surface.js'

// DSH would leave the whole plugin off for one value that its schema refuses, so the engine judges them.
export const Config = z.object(
  Object.fromEntries(
    Object.entries(surface.settings).map(([key, schema]) => [
      key,
      z.any().default(schema.default).volatile(),
    ]),
  ),
)

/**
 * Unknown keys are passed on too, for the engine to refuse.
 * @param {Record<string, any>} config
 */
export function settingValues(config) {
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, key in surface.settings ? value.get() : value]),
  )
}
