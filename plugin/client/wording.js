// All that the page says, each phrase in English and then Chinese.

import { SETTING_PHRASES } from './wording-settings.js'

/** @type {Record<string, string[]>} */
const PHRASES = {
  language: ['en', 'zh'],
  word: ['Handoff', '会话交接'],
  space: [' ', ''],
  title: ['Session handoff', '会话交接'],
  loading: ['Loading…', '加载中…'],
  close: ['Close', '关闭'],
  cancel: ['Cancel', '取消'],
  discard: ['Discard', '丢弃'],
  dismiss: ['Dismiss', '知道了'],
  retry: ['Retry', '重试'],

  'restored.compaction': [
    'Your words and the state of the work were given back to the model',
    '已把你的原话和工作现状交还给模型',
  ],
  'restored.stand_in': [
    'The summary failed, so the model was given this record in its place',
    '摘要失败，已用这份记录代替并交给模型',
  ],
  'restored.pruning': [
    'Long output was pruned; the model was told how to find the rest',
    '较长的输出已被裁剪；已告知模型如何找回',
  ],

  'level.low': ['Low pressure', '压力低'],
  'level.watch': ['Worth watching', '需要留意'],
  'level.recommended': ['Handoff recommended', '建议交接'],
  'level.urgent': ['Handoff urgent', '尽快交接'],
  'level.problem': ['Needs attention', '需要处理'],
  'bar.context': ['Context', '上下文'],
  'bar.turns': ['Turns', '轮数'],
  'bar.steps': ['Steps', '步数'],
  'cause.context': ['The context holds {value} tokens', '上下文已有 {value} tokens'],
  'cause.turns': ['The session is at turn {value}', '会话已进行 {value} 轮'],
  'cause.steps': ['The session is at step {value}', '会话已进行 {value} 步'],
  'why.low': [
    '{reason}, short of the first threshold at {threshold}.',
    '{reason}，尚未达到第一个阈值 {threshold}。',
  ],
  'why.watch': [
    '{reason}; from {threshold} on it is worth watching.',
    '{reason}，达到 {threshold} 后需要留意。',
  ],
  'why.recommended': [
    '{reason}; from {threshold} on a handoff is recommended.',
    '{reason}，达到 {threshold} 后建议交接。',
  ],
  'why.urgent': [
    '{reason}; from {threshold} on a handoff is urgent.',
    '{reason}，达到 {threshold} 后应尽快交接。',
  ],
  'why.heldBack': [
    '{reason}. That alone asks for no handoff while the context is under {context} tokens.',
    '{reason}。上下文不足 {context} tokens 时，仅凭这一点还不必交接。',
  ],
  plot: ['Context over {steps} steps, peak {peak}', '{steps} 步以来的上下文，峰值 {peak}'],
  frees: [
    'A handoff frees about {freed} tokens and leaves {start}.',
    '交接可释放约 {freed} tokens，新会话从约 {start} 起步。',
  ],
  freesNothing: ['A handoff would free nothing yet.', '现在交接还释放不了上下文。'],

  focus: ['Focus', '下个会话重点'],
  'focus.hint': ['Optional: what to do next', '可选：接下来做什么'],
  preset: ['Next mode', '下个会话模式'],
  'preset.inherit': ['Same as this session', '继承当前模式'],
  defaultPreset: ['{label} · default', '{label} · 默认'],
  model: ['Next model', '下个会话模型'],
  'model.inherit': ['Same as this session', '继承当前模型'],
  reminders: ['Reminders', '交接提醒'],
  'reminders.hint': ['Pressure notes and automatic handoff in this session', '本会话的压力提示和自动交接'],
  handOff: ['Hand off now', '现在交接'],
  handOffAgain: ['Hand off again', '再次交接'],
  'draft.focus': ['focus', '重点'],
  'draft.preset': ['mode', '模式'],
  'draft.model': ['model', '模型'],
  'draft.narrative': ['edited narrative', '编辑过的叙述'],
  'draft.passedOver': [
    'The handoff went out without your {parts}. That is kept here, and “Hand off again” uses it.',
    '这次交接没有用到你的{parts}。这些内容仍保留在这里，“再次交接”会用到。',
  ],
  'narrative.fresh': ['The narrative from the preview will be used.', '将使用预览中的叙述。'],
  'narrative.edited': ['Your edited narrative will be used.', '将使用你编辑过的叙述。'],
  'narrative.outdated': [
    'The session has moved on since this narrative. A handoff asks the model for a new one.',
    '这份叙述写成之后，会话又有进展。交接时会请模型重写。',
  ],
  'narrative.editedEarlier': [
    'The session has moved on since your edited narrative. It will be used, and marked as older.',
    '你编辑叙述之后，会话又有进展。交接时仍会使用它，并注明写于较早的时候。',
  ],
  'narrative.replace': ['Replace with a new one', '换成新写的'],

  activity: ['Handoff activity', '交接动态'],
  'doing.handoff': ['Handing off…', '正在交接…'],
  'doing.automatic': ['Handing off automatically…', '正在自动交接…'],
  'doing.preview': ['Previewing…', '正在预览…'],
  'doing.save': ['Saving…', '正在保存…'],
  'doing.load': ['Loading notes…', '正在加载笔记…'],
  'doing.copy': ['Copying…', '正在复制…'],
  'doing.move': ['Moving…', '正在迁移…'],
  'doing.command': ['Running…', '执行中…'],
  'stage.waiting': ['Waiting for the session to pause.', '正在等待会话暂停。'],
  'stage.asking': ['The model is writing the narrative.', '模型正在撰写叙述。'],
  'stage.working': ['Reading the session.', '正在读取会话。'],
  'stage.cancelling': ['Cancelling.', '正在取消。'],
  'stage.finishing': ['Finishing.', '即将完成。'],
  'stage.forwards': [
    'What you send now goes to the new session, unless you cancel.',
    '除非取消，现在发送的消息会转给新会话。',
  ],
  skipNarrative: ['Go on without the narrative', '不等叙述，继续'],

  preview: ['Preview', '预览'],
  'preview.title': ['Preview of the brief', '简报预览'],
  'preview.size': ['About {tokens} of {max} tokens', '约 {tokens} tokens（上限 {max}）'],
  'preview.redacted': ['Redacted: {kinds}', '已脱敏：{kinds}'],
  'preview.clean': ['Nothing was redacted', '没有需要脱敏的内容'],
  'preview.narrative': ['Narrative (editable)', '叙述（可编辑）'],
  'preview.narrative.hint': ['Where the work stands, and what comes next', '工作进展到哪里，接下来做什么'],
  'preview.brief': ['What the new session gets', '新会话收到的内容'],

  chain: ['Chain', '交接链'],
  'chain.here': ['This session', '当前会话'],
  'chain.handoff': ['handoff', '交接'],
  'chain.document': ['brief', '简报'],
  'chain.save': ['loaded notes', '加载笔记'],
  'chain.copy': ['copy', '副本'],
  'chain.move': ['move', '迁移'],
  untitled: ['Untitled session', '未命名会话'],
  elsewhere: ['{title} ({where})', '{title}（{where}）'],
  gone: ['cannot be opened here', '无法在此打开'],

  relocate: ['Copy or move to another workspace', '复制或迁移到其他工作区'],
  'relocate.hint': [
    'Both keep the whole history. A copy leaves this session as it is.',
    '两者都保留完整历史。复制不会改动当前会话。',
  ],
  'relocate.nowhere': [
    'There is no other workspace. Add one in the sidebar, or type /handoff copy and a path.',
    '没有其他工作区。请在侧边栏添加，或输入 /handoff copy 加路径。',
  ],
  workspace: ['Workspace', '工作区'],
  'workspace.choose': ['Choose a workspace', '选择工作区'],
  copy: ['Copy', '复制'],
  move: ['Move', '迁移'],

  card: ['Handoff brief', '交接简报'],
  brief: ['Brief', '简报'],
  document: ['Document', '交接文档'],
  loaded: ['Loaded {path}', '已加载 {path}'],
  'from.handoff': ['Handed off from', '交接自'],
  'from.document': ['Brief from', '简报来自'],
  'from.copy': ['Copied from', '复制自'],
  'from.move': ['Moved from', '迁移自'],
  notMoved: ['Not moved', '未迁移'],
  handedOff: ['This session was handed off', '本会话已交接'],
  'handedOff.gone': [
    'Handed off to a session that is now archived or deleted',
    '本会话已交接，但新会话已归档或删除',
  ],
  openNew: ['Open new session', '打开新会话'],
  'handedOff.stayed': [
    'This tab stayed, so that you can finish. What you send here goes to this session.',
    '为了不打断你，页面没有切换。在这里发送的消息仍发给本会话。',
  ],

  engine: ['Handoff engine', '交接引擎'],
  'engine.unreachable': ['DSH did not answer.', 'DSH 没有响应。'],
  'engine.unreachable.advice': [
    'Check that it is running, or reload the page.',
    '请确认它正在运行，或刷新页面。',
  ],
  'engine.missing': [
    'The handoff engine, a Python program, is not installed in the version that this plugin needs.',
    '没有找到与本插件版本一致的交接引擎（一个 Python 程序）。',
  ],
  'engine.missing.advice': [
    'Setting it up makes a private environment in DSH’s home and downloads the packages it needs. If you have the dsh-handoff command, you can run “dsh-handoff install” instead.',
    '安装会在 DSH 主目录中建立独立环境，并下载所需的软件包。如果已有 dsh-handoff 命令，也可以运行“dsh-handoff install”。',
  ],
  'engine.down': ['The handoff engine has stopped and is being restarted.', '交接引擎已停止，正在重启。'],
  'engine.down.advice': [
    'Your sessions are unharmed. If it does not come back, run “dsh-handoff doctor”.',
    '会话不受影响。如果一直没有恢复，请运行“dsh-handoff doctor”。',
  ],
  'engine.running.advice': [
    'The settings are on the Plugins page. “dsh-handoff doctor” checks everything else.',
    '设置在“插件”页面中。其余问题可用“dsh-handoff doctor”检查。',
  ],
  checkAgain: ['Check again', '重新检查'],
  setUp: ['Set up the engine', '安装引擎'],
  'setUp.title': ['Setting up the engine…', '正在安装引擎…'],
  'setUp.step0': ['Step 1 of 4: looking for uv or Python.', '第 1 步（共 4 步）：查找 uv 或 Python。'],
  'setUp.step1': ['Step 2 of 4: making the environment.', '第 2 步（共 4 步）：建立环境。'],
  'setUp.step2': [
    'Step 3 of 4: installing the packages, which can take a few minutes.',
    '第 3 步（共 4 步）：安装软件包，可能需要几分钟。',
  ],
  'setUp.step3': ['Step 4 of 4: preparing the secret scanner.', '第 4 步（共 4 步）：准备密钥扫描器。'],

  ...SETTING_PHRASES,
}

/** @param {number} column */
const dictionary = (column) =>
  Object.fromEntries(Object.entries(PHRASES).map(([key, both]) => [key, both[column]]))

export const wording = { en: dictionary(0), zh: dictionary(1) }
