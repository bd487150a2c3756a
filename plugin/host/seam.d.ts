// Generated from the engine's @operation methods. Do not edit; run:
// python -m dsh_handoff.engine.seam_types > plugin/host/seam.d.ts

type Operation<Params, Result> = (params: Params, engineGone: AbortSignal) => Result | Promise<Result>

/** What one module of the plugin carries out. */
export type SomeOperations = Partial<Operations>

export interface Operations {
  addBrief: Operation<{ sessionId: string, brief: Message }, void>
  approve: Operation<{ call: number, en: string, zh: string, timeoutMs: number }, string>
  archive: Operation<{ sessionId: string }, void>
  ask: Operation<{ sessionId: string, request: number, prompt: Message, model: Model, maxTokens: number, history: boolean, delayMs: number, silenceMs: number, token: number | null | undefined }, Reply>
  attach: Operation<{ sessionId: string, cwd: string }, void>
  awaitLogged: Operation<{ sessionId: string, messageId: string }, void>
  awaitStop: Operation<{ token: number }, boolean>
  canMove: Operation<{ sessionId: string }, boolean>
  closeRequest: Operation<{ request: number }, void>
  copy: Operation<{ sourceId: string, sessionId: string, settings: Settings, brief: Message, closings: Closings, whole: boolean }, void>
  create: Operation<{ sessionId: string, settings: Settings }, void>
  createGoal: Operation<{ sessionId: string, objective: string, rounds: number, paused: boolean }, void>
  createSchedule: Operation<{ sessionId: string, request: Record<string, any> }, void>
  deleteSchedule: Operation<{ sessionId: string, id: string }, void>
  deliver: Operation<{ sessionId: string, message: Message, delivery: "followup" | "inject" | "steer" }, void>
  describe: Operation<{ sessionId: string }, SessionState>
  divert: Operation<{ sessionId: string, jobIds: Array<string>, subagentIds: Array<string> }, void>
  enterPlanMode: Operation<{ sessionId: string }, void>
  events: Operation<{ sessionId: string, start: number }, EventPage>
  fixedTokens: Operation<{ sessionId: string }, number>
  hold: Operation<{ sessionId: string }, number>
  holdBetweenTurns: Operation<{ sessionId: string }, TurnEnd>
  interrupt: Operation<{ sessionId: string, subagentId: string }, void>
  isCancelled: Operation<{ call: number }, boolean>
  isListed: Operation<{ sessionId: string, cwd: string }, boolean>
  isRunning: Operation<{ sessionId: string, kind: "job" | "subagent", id: string }, boolean>
  keepHeld: Operation<{ sessionId: string }, void>
  lastModel: Operation<{ sessionId: string }, Model | null | undefined>
  logFolders: Operation<{ sessionId: string, cwd: string }, OldAndNew>
  missingServices: Operation<unknown, Array<string>>
  modelLimits: Operation<{ sessionId: string, model: Model }, ModelLimits>
  openRequest: Operation<unknown, number>
  pauseGoal: Operation<{ sessionId: string }, void>
  presence: Operation<{ sessionId: string, settings: Settings, messageIds: Array<string> }, Presence>
  presets: Operation<unknown, Array<Preset>>
  providers: Operation<unknown, Array<string>>
  release: Operation<{ token: number, endTurn: boolean }, void>
  relist: Operation<{ sessionId: string }, void>
  reload: Operation<{ sessionId: string }, void>
  resumeGoal: Operation<{ sessionId: string }, void>
  resumeQueue: Operation<{ sessionId: string }, void>
  retitle: Operation<{ sessionId: string, title: string }, void>
  setPermissions: Operation<{ sessionId: string, permissions: Permissions }, Permissions>
  setWorkingDirectory: Operation<{ sessionId: string, path: string }, void>
  stayOpenFor: Operation<{ sessionId: string, successorId: string, message: Message }, void>
  stopWaiting: Operation<{ token: number }, void>
  subagents: Operation<{ sessionId: string }, Array<Subagent>>
  surface: Operation<{ sessionId: string }, Surface>
  takeQueued: Operation<{ sessionId: string, messageIds: Array<string>, to: string | null | undefined }, void>
  unload: Operation<{ sessionId: string }, void>
  workspaces: Operation<unknown, Array<Workspace> | null | undefined>
  writeMoved: Operation<{ sessionId: string, cwd: string, brief: Message }, void>
}

export interface Closings {
  started: string
  notStarted: string
}

export interface CompactionPolicy {
  provider?: string
  model?: string
  thresholdRatio?: number | null | undefined
  headroomTokens?: number | null | undefined
  auto?: boolean
  modelPolicies?: Array<CompactionPolicy>
}

export interface EventPage {
  id: string
  start: number
  end: number
  events: Array<unknown>
  cwd?: string | null | undefined
  isSubagent?: boolean
  preset?: string | null | undefined
  parent?: string | null | undefined
  route?: Route | null | undefined
  compaction?: CompactionPolicy | null | undefined
}

export interface HostGoal {
  objective: string
  phase: string
  activation: string
  maxGoalRounds: number
  roundsStarted: number
}

export interface Job {
  id: string
  label: string
  status: string
}

export interface Message {
  content: Array<TextBlock>
  id: string
  role: string
  source: Record<string, any>
}

export interface Model {
  provider: string
  model: string
  reasoningEffort?: string | null | undefined
}

export interface ModelLimits {
  retryPolicy: RetryPolicy
  window?: number
  maxOutput?: number
  sessionTokens?: number
}

export interface OldAndNew {
  old: string
  new: string
}

export interface Permissions {
  sandbox: string
  approval: string
  preset?: string
}

export interface Presence {
  state: "archived" | "elsewhere" | "missing" | "ready" | "unloadable"
  running?: boolean
  answered?: boolean
  received?: Array<string>
}

export interface Preset {
  id: string
  usable: boolean
  hasPlanMode: boolean
}

export interface Queued {
  id: string
  source: Record<string, any>
  text: string
  steers: boolean
}

export interface Reply {
  finish: string
  text?: string
  calls?: Array<ReplyCall>
  failure?: string
  retryAfterMs?: number | null | undefined
}

export interface ReplyCall {
  name: string
  arguments: string
}

export interface RetryPolicy {
  mode?: "always" | "normal"
  maxRetries?: number
  retryableCodes?: Array<string>
  initialDelayMs?: number
  maxDelayMs?: number
  jitterRatio?: number
}

export interface Route {
  provider: string
  model: string
  maxTokens?: number
}

export interface SessionState {
  id: string
  cwd?: string | null | undefined
  isSubagent: boolean
  running: boolean
  title?: string
  preset?: string | null | undefined
  model?: Model | null | undefined
  maxTokens?: number | null | undefined
  permissions: Permissions
  planMode?: boolean
  workingDirectory?: string | null | undefined
  goal?: HostGoal | null | undefined
  schedules?: Array<Record<string, any>>
  jobs?: Array<Job>
  inbox?: Array<Queued>
}

export interface Settings {
  cwd: string
  title?: string
  preset?: string | null | undefined
  model?: Model | null | undefined
  maxTokens?: number | null | undefined
  permissions?: Permissions | null | undefined
  withoutFullAccess?: boolean
  planMode?: boolean
  workingDirectory?: string | null | undefined
}

export interface ShownNote {
  seq: number
  tag: string
}

export interface Subagent {
  id: string
  label?: string
  running?: boolean
}

export interface Surface {
  sessionId: string
  owed?: "ledger" | "pointer" | null | undefined
  summary?: Array<string | null | undefined>
  notes?: Array<ShownNote>
  shown?: Array<number>
  tokens?: number
  enteringTokens?: number
  freedTokens?: number
  isRetry?: boolean
  window?: number
  route?: Route | null | undefined
  policy?: CompactionPolicy | null | undefined
}

export interface TextBlock {
  text: string
  type: string
}

export interface TurnEnd {
  token: number
  cancelled: boolean
}

export interface Workspace {
  id: string
  path: string
  title: string
}
