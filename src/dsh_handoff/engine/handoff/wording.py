"""What a handoff tells the model and the user. What only the model reads is in English alone."""

from dsh_handoff.phrase import Phrase

PENDING = "The new session starts when the other tool calls of this step have finished."
NOT_SENT = (
    "This session had already been handed off, so nothing was changed. The new brief was not sent, and is "
    "saved at {path}. Call again with forceNew: true to send it to a new session."
)
FAILED = Phrase("The handoff failed: {cause}{begun}{kept}", "交接失败：{cause}{begun}{kept}")
BEGUN = Phrase(" {successor} has the brief; call again to finish.", "{successor} 已收到简报，重试即可完成。")
KEPT = Phrase(" The document is kept at {path}.", "文档保存在 {path}。")
CALLED_OFF = Phrase(
    "The handoff was called off, because the user cancelled. No new session was started.",
    "用户已取消，交接没有进行，也没有启动新会话。",
)
WENT_TO_RIVAL = Phrase("the goal and schedules that went to {session}", "已交给 {session} 的目标和定时任务")
OTHER_PRESET = Phrase(
    "Start the next session with the preset “{preset}”, which may add tools.",
    "用“{preset}”模式启动下一个会话，它可能带有更多工具。",
)
WAS_PLANNING = Phrase(
    "The previous session was in plan mode, which this preset lacks. Change no file until the user says so.",
    "上一个会话处于计划模式，而当前模式没有计划模式。用户同意之前，不要修改任何文件。",
)
IDLE_CHAIN = Phrase(
    "This chain has been handed off {hops} times in a row with no work in between, so it "
    "stops here. Do the work in this session, or tell the user what is in the way. If the pressure is high "
    "from the start, the thresholds are too low.",
    "这条交接链已连续交接 {hops} 次，其间没有做任何工作，因此到此为止。"
    "如果压力一开始就很高，说明阈值设得太低。",
)
