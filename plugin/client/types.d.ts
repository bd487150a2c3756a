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
  document: string | null
  notCarried: string[]
}

export interface Status {
  level: Level
  bars: Bar[]
  cause: { name: string; value: number; threshold: number }
  history: [step: number, tokens: number][]
  reminders: boolean
  successor: Successor | null
  unfinished: boolean
  autoOpen: boolean
}

export interface Link {
  sessionId: string
  title: string
  agent: string
}

export interface Origin {
  kind: string
  source: Link
  workspace: string | null
  document: string | null
}

export interface Preview {
  brief: string
  narrative: string
  tokens: number
  maxTokens: number
  redacted: Record<string, number>
  notes: string[]
}
