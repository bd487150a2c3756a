// Puts the plugin's views into DSH's page.

import { AboveComposer } from './above-composer.js'
import { BRIEF_NODE, BriefCard, briefNode, CommandCard } from './chat.js'
import { COMPACTION_NODE, CompactionCard, compactionNode } from './compaction.js'
import { Dock } from './dock.js'
import { NOT_MOVED_NODE, NotMovedCard, notMovedNode } from './not-moved.js'
import { adopt, NAMESPACE } from './page.js'
import { sessionOf } from './session.js'
import { PluginPage } from './settings.js'
import { wording } from './wording.js'

const VIEWS = [
  { name: 'conversation.composer.dock', id: 'handoff', order: 100, view: Dock },
  { name: 'conversation.input.dock', id: 'handoff', order: -10, view: AboveComposer },
  { name: 'conversation.chat.node', key: BRIEF_NODE, view: BriefCard },
  { name: 'conversation.chat.node', key: COMPACTION_NODE, view: CompactionCard },
  { name: 'conversation.chat.node', key: NOT_MOVED_NODE, view: NotMovedCard },
  { name: 'conversation.chat.commandview', key: 'handoff', view: CommandCard },
  { name: 'plugins.bundle.config', key: 'dsh-handoff-py', view: PluginPage },
]

/** @param {string} name */
function addStyleSheet(name) {
  const href = new URL(`${name}.css`, import.meta.url).href
  const link = Object.assign(document.createElement('link'), { rel: 'stylesheet', href })
  document.head.append(link)
  return () => link.remove()
}

/**
 * @param {any} ctx
 * @param {typeof import('react')} react
 */
export function start(ctx, react) {
  adopt(ctx, react)
  for (const name of ['controls', 'panel', 'chat', 'settings']) ctx.effect(() => addStyleSheet(name))
  ctx.effect(() => ctx.locale.register(NAMESPACE, wording))
  for (const node of [briefNode, compactionNode, notMovedNode]) ctx.uiConversation.events.register(node)
  ctx.on(
    'command/executed',
    (/** @type {string} */ sessionId, /** @type {string} */ name, /** @type {any} */ answer) => {
      if (name === 'handoff') sessionOf(sessionId).set({ answer })
    },
  )
  for (const { view, ...place } of VIEWS) {
    ctx.slots.inject(place.name, () => ctx.slots.register({ ...place, locale: NAMESPACE }, view))
  }
}
