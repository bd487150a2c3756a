// The engine's answers, as dsh_handoff.engine.panel defines them.

export type Phrase = [en: string, zh: string]

export interface EngineStatus {
  state: 'running' | 'down' | 'missing' | 'unreachable'
  underWay?: { seconds: number; step: number; line: string }
  ended?: { outcome: 'failed' | 'cancelled'; text: Phrase }
}

export type Level = 'low' | 'watch' | 'recommended' | 'urgent'

export interface Bar {
  name: string
  value: number
  thresholds: number[]
  level: Level
}

export interface Successor {
  handoffId: string
  sessionId: string
  warnings: Phrase[]
}

interface Operation {
  id: string
  kind: 'handoff' | 'preview' | 'save' | 'load' | 'copy' | 'move'
  origin: 'panel' | 'command' | 'pressure' | 'queue'
}

export interface UnderWay extends Operation {
  stage: 'waiting' | 'asking' | 'working' | 'cancelling' | 'finishing'
  seconds: number
  canCancel: boolean
  canSkip: boolean
}

export interface Ended extends Operation {
  outcome: 'done' | 'warned' | 'failed' | 'cancelled'
  text: Phrase
}

export interface CommandResult {
  kind: 'running' | 'success' | 'error' | 'cancelled'
  text: Phrase
}

export interface Status {
  level: Level
  bars: Bar[]
  cause: { name: string; value: number; threshold: number; heldBelow: number | null }
  history: [step: number, tokens: number][]
  reminders: boolean
  successor: Successor | null
  unfinished: string | null
  autoOpen: boolean
  steps: number
  narrative: { id: string; text: string; writtenAt: number } | null
  underWay: UnderWay[]
  ended: Ended | null
}

export interface Link {
  sessionId: string
  title: string
  agent?: string
}

export interface ChainLink extends Link {
  kind: string
  createdAt: number
  depth: number
  startsBranch: boolean
}

export interface Origin {
  kind: string
  source: Link
  workspace: string | null
  warnings: Phrase[]
  unfinished: boolean
}

export interface Preview {
  brief: string
  tokens: number
  maxTokens: number
  redacted: Record<string, number>
}
