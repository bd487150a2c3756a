// The settings form's phrases, in English and then Chinese: a label and a help text for every key.

const MEASURES = {
  turns: ['Turns', '轮数', 'this many turns', '轮数达到此值'],
  steps: ['Steps', '步数', 'this many model requests', '模型请求次数达到此值'],
  context: [
    'Context share',
    '上下文占比',
    'this share (0.01 to 1) of the size at which DSH compacts',
    '上下文达到 DSH 压缩点的此比例（0.01 到 1）',
  ],
  tokens: ['Context tokens', '上下文 tokens', 'this many tokens in the context', '上下文的 token 数达到此值'],
}
const LEVELS = {
  Watch: ['watch', '留意', 'A session is worth watching', '需要留意'],
  Soft: ['recommended', '建议', 'A handoff is recommended', '建议交接'],
  Urgent: ['urgent', '紧急', 'A handoff is urgent', '应尽快交接'],
}

const THRESHOLDS = Object.entries(MEASURES).flatMap(([measure, [en, zh, enAmount, zhAmount]]) =>
  Object.entries(LEVELS).map(([level, [enLevel, zhLevel, enEffect, zhEffect]]) => [
    measure + level,
    [
      `${en}: ${enLevel}`,
      `${zh}：${zhLevel}`,
      `${enEffect} from ${enAmount}.`,
      `${zhAmount}时，${zhEffect}。`,
    ],
  ]),
)

/** @type {Record<string, string[]>} The label in both languages, then the help in both. */
const SETTINGS = {
  ...Object.fromEntries(THRESHOLDS),
  handoffDir: [
    'Folder for documents',
    '交接文档目录',
    'Where briefs and transcripts are copied, relative to the workspace.',
    '简报和转录的存放位置，相对于工作区。',
  ],
  language: [
    'Language of briefs',
    '简报语言',
    'Also that of the answers of /handoff.',
    '也是 /handoff 回复所用的语言。',
  ],
  concludeTurn: [
    'End the turn',
    '结束当前回合',
    'The old session stops working once it is handed off.',
    '交接成功后，旧会话立即停止工作。',
  ],
  autoOpenNewSession: [
    'Open the new session',
    '自动打开新会话',
    'A tab that shows the old session switches to the new one.',
    '正在显示旧会话的页面会切换到新会话。',
  ],
  autoHandoff: [
    'Hand off automatically',
    '自动交接',
    'At the urgent level, hand off without waiting for the model to ask.',
    '压力达到紧急时直接交接，不等模型发起。',
  ],
  transcript: [
    'Keep a transcript',
    '保存转录',
    'A redacted record of the whole session that later sessions can search.',
    '整个会话脱敏后的记录，供后续会话检索。',
  ],
  transcriptToolOutput: [
    'Tool calls in the transcript',
    '转录包含工具调用',
    'Their arguments and their output.',
    '包括参数和输出。',
  ],
  transcriptReasoning: [
    'Reasoning in the transcript',
    '转录包含推理过程',
    'The model’s thinking, which makes it much longer.',
    '模型的思考内容，会让转录长很多。',
  ],
  transcriptMaxChars: [
    'Transcript limit',
    '转录字符上限',
    'In characters; 0 means none. A longer one keeps its first quarter and its end.',
    '0 表示不限。超出时保留开头 25% 和结尾 75%。',
  ],
  briefMaxTokens: [
    'Brief limit',
    '简报上限',
    'In tokens, at least 1000. What does not fit can still be recalled.',
    '单位为 token，至少 1000。放不下的内容仍可检索。',
  ],
  restoreAfterCompaction: [
    'Restore after a compaction',
    '压缩后恢复',
    'Gives the model your words and the state of the work back, and stands in for a summary that fails.',
    '把你的原话和工作现状交还给模型；摘要失败时代替摘要。',
  ],
  restoreMaxTokens: [
    'Limit on what is restored',
    '恢复内容上限',
    'In tokens, at least 1000. A small context window gets less.',
    '单位为 token，至少 1000。上下文窗口较小时会自动减少。',
  ],
  subagents: ['Running subagents', '运行中的子代理', 'What a handoff does with them.', '交接时如何处理。'],
  summarizationProvider: [
    'Provider for narratives',
    '撰写叙述的提供方',
    'Set it together with the model. When empty, the session’s own is used.',
    '须与模型一起设置。留空则使用会话自己的。',
  ],
  summarizationModel: [
    'Model for narratives',
    '撰写叙述的模型',
    'Writes the narrative when you hand off, preview or save.',
    '手动交接、预览或保存时，由它撰写叙述。',
  ],
  maxTokens: [
    'Narrative limit',
    '叙述上限',
    'The most tokens that the model may spend on a narrative, its thinking included.',
    '模型撰写叙述最多可用的 token 数，含思考。',
  ],
  maxDocumentBytes: [
    'Saved document limit',
    '保存文档上限',
    'In bytes, at least 2000, for /handoff save and /handoff load.',
    '单位为字节，至少 2000，用于 /handoff save 和 /handoff load。',
  ],
  gitTimeoutMs: [
    'Git timeout',
    'Git 超时',
    'In milliseconds, for each Git command.',
    '单位为毫秒，针对每条 Git 命令。',
  ],
}

/** @type {Record<string, string[]>} */
export const SETTING_PHRASES = {
  settings: ['Handoff settings', '会话交接设置'],
  'settings.save': ['Save', '保存'],
  'settings.saved': ['Saved, and in effect.', '已保存并生效。'],
  'settings.changedSince': ['There are unsaved changes.', '有未保存的修改。'],
  'settings.defaults': ['Fill in the defaults', '填入默认值'],
  'settings.refused': ['Nothing was saved. Mend what is marked in red.', '未保存。请修改标红的设置。'],
  'settings.notInEffect': [
    'Until what is marked in red is mended, a handoff fails or has no narrative.',
    '修改标红的设置之前，交接会失败或缺少叙述。',
  ],
  'settings.notSaved': ['Nothing was saved. {cause}', '未保存。{cause}'],
  'settings.notWritten': ['DSH did not take the change. Try again.', 'DSH 没有接受这次修改，请重试。'],
  'settings.readOnly': ['These settings are read-only here.', '这些设置在此处为只读。'],
  'setting.language.auto': ['The user’s', '跟随用户'],
  'setting.language.en': ['English', 'English'],
  'setting.language.zh': ['中文', '中文'],
  'setting.subagents.interrupt': ['Interrupt them', '中断'],
  'setting.subagents.keep': ['Keep them running', '继续运行'],
  ...Object.fromEntries(
    Object.entries(SETTINGS).flatMap(([key, texts]) => [
      [`setting.${key}`, texts.slice(0, 2)],
      [`setting.${key}.help`, texts.slice(2)],
    ]),
  ),
}
