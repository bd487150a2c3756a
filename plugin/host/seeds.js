// The events that a copied or moved session gets without a model call, in the order that DSH's log demands.

import { randomUUID } from 'node:crypto'
import { lastEvent } from './dsh.js'
import { Failure } from './failure.js'

/** @typedef {import('./dsh.js').Message} Message */
/** @typedef {{ type: string, data: any, surfaceOp?: 'append', sourceEventSeqs?: number[] }} Draft */
/** @typedef {{ started: string, notStarted: string }} Closings What calls that are under way get as results. */

/**
 * @param {any[]} events
 * @param {Draft[]} drafts
 */
function extended(events, drafts) {
  const time = Date.now()
  return events.concat(drafts.map((draft, index) => ({ ...draft, seq: events.length + index, time })))
}

/**
 * @param {string} target
 * @param {object} change
 * @returns {Draft}
 */
function splice(target, change) {
  return { type: 'agent/inbox/spliced', data: { target, start: 0, inserted: [], ...change } }
}

/**
 * Chat shows a message of our own kind only if it came through the queue.
 * @param {Message} brief
 * @returns {Draft[]}
 */
export function briefEvents(brief) {
  return [
    splice('next-turn', { inserted: [brief] }),
    splice('next-turn', { removedCount: 1 }),
    { type: 'user/message', data: brief, surfaceOp: 'append' },
  ]
}

/**
 * The directory is set anew, because an earlier change of it would override the header's.
 * @param {string} cwd
 * @param {Message} brief
 * @returns {Draft[]}
 */
function arrival(cwd, brief) {
  return [{ type: 'working-directory/change', data: { cwd } }, ...briefEvents(brief)]
}

/**
 * @param {any} session
 * @param {string} opening
 * @param {string} closing
 */
function stillOpen(session, opening, closing) {
  const opened = lastEvent(session, opening)
  return opened && opened.seq > (lastEvent(session, closing)?.seq ?? -1) ? opened : undefined
}

/**
 * @param {any} session
 * @param {any} step Its `step/start`.
 * @param {Closings} closings
 * @returns {Draft[]}
 */
function unansweredCalls(session, step, closings) {
  /** @type {Map<string, number | undefined>} With the event that started it. */
  const calls = new Map()
  for (const { type, seq, data } of session.snapshotEvents(step.seq)) {
    if (type === 'assistant/message')
      for (const block of data.message.content) if (block.type === 'tool-call') calls.set(block.id, undefined)
    if (type === 'tool/call') calls.set(data.callId, seq)
    if (type === 'tool/result') calls.delete(data.message.toolCallId)
  }
  return [...calls].map(([callId, seq], index) => ({
    type: 'tool/result',
    surfaceOp: 'append',
    ...(seq && { sourceEventSeqs: [seq] }),
    data: {
      ...step.data,
      ...(!seq && { error: { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' } }),
      message: {
        // DSH takes a result for a call that never started only under this id, which ends in the event's
        // number. These results come first after the cut.
        id: seq ? randomUUID() : `forked-tool-result-${callId}-${session.seq + 1 + index}`,
        role: 'tool',
        toolCallId: callId,
        isError: !seq,
        source: { kind: 'tool', callId },
        content: [{ type: 'text', text: seq ? closings.started : closings.notStarted }],
      },
    },
  }))
}

/**
 * Ends, in a copy, what goes on in its source: the step, the turn, a command and the queue.
 * @param {import('./dsh.js').Agent} agent
 * @param {Closings} closings
 * @returns {Draft[]}
 */
function closers({ session, inbox }, closings) {
  const step = stillOpen(session, 'step/start', 'step/end')
  const turn = stillOpen(session, 'turn/start', 'turn/end')
  const command = stillOpen(session, 'command/run', 'command/done')
  const queues = Object.entries({ 'next-step': inbox.nextStep.length, 'next-turn': inbox.nextTurn.length })
  return [
    step && [...unansweredCalls(session, step, closings), { type: 'step/end', data: step.data }],
    turn && { type: 'turn/end', data: { turn: turn.data.turn, reason: { kind: 'forked' } } },
    command && { type: 'command/done', data: { commandId: command.data.commandId, kind: 'success' } },
    ...queues.map(([queue, count]) => count && splice(queue, { removedCount: count, outcome: 'canceled' })),
  ]
    .flat()
    .filter(Boolean)
}

/**
 * A log in which a user message comes before the first system message no longer loads.
 * @param {any} session
 */
export function firstSystemMessage(session) {
  const found = session.snapshotEvents().find((/** @type {any} */ { type }) => type === 'system/message')
  if (!found) throw new Failure('This session has not run a step yet.', '本会话还没有运行过任何一步。')
  return found.data.message
}

/**
 * @param {import('./dsh.js').Agent} source
 * @param {string} cwd
 * @param {Message} brief
 * @param {Closings} closings
 */
export function wholeHistory(source, cwd, brief, closings) {
  const events = source.session.snapshotEvents()
  const cut = { type: 'session/end-seed', data: { inherited: true } }
  return {
    seed: extended(events, [cut, ...closers(source, closings), ...arrival(cwd, brief)]),
    inheritedEventCount: events.length,
    // Without a parent, the inherited records of uploads make the log corrupt.
    meta: { isSeeded: true, parentSession: source.session.id },
  }
}

/**
 * A whole turn, since the sidebar hides a session that has had none.
 * @param {any} systemMessage
 * @param {Message} brief
 */
export function briefAlone(systemMessage, brief) {
  const [queued, claimed, said] = briefEvents(brief)
  const step = { turn: 1, step: 1 }
  /** @type {Draft[]} */
  const turn = [
    queued,
    { type: 'turn/start', data: { turn: 1 } },
    claimed,
    { type: 'step/start', data: step },
    { type: 'system/message', data: { ...step, message: systemMessage }, surfaceOp: 'append' },
    said,
    { type: 'step/end', data: step },
    { type: 'turn/end', data: { turn: 1, reason: { kind: 'completed' } } },
  ]
  return { seed: extended([], turn) }
}

/**
 * @param {any} session
 * @param {string} cwd
 * @param {Message} brief
 */
export function movedHistory(session, cwd, brief) {
  return extended(session.snapshotEvents(), arrival(cwd, brief))
}
