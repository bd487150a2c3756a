"""Which of DSH's services each feature needs, so that a missing one turns off that feature alone.

DSH changes fast. A service counts as missing if it is not there or lacks a method named here: the plugin
gets this table through surface.json, and then treats the service as absent everywhere.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Phrase

_OFF = Phrase(
    "{feature}: off, as this DSH has no usable {services}.",
    "{feature}：已关闭，因为此 DSH 没有可用的 {services}。",
)


class Feature(NamedTuple):
    name: Phrase
    needs: Mapping[str, str]  # The methods that it calls, by service.
    is_of_web: bool = False  # Other profiles lack these services by design.

    def why_off(self, missing: Collection[str]) -> Phrase | None:
        lacking = ", ".join(f"`{service}`" for service in self.needs if service in missing)
        return _OFF.filled(feature=self.name, services=lacking) if lacking else None

    def require(self, missing: Collection[str]) -> None:
        if cause := self.why_off(missing):
            raise HandoffError(*cause)


HANDING_OFF = Feature(
    Phrase("Handing off, copying and moving", "交接、复制和迁移"),
    {"sessionPersistence": "stat", "sessionProjections": "snapshot", "agentDefaultModel": "currentSelection"},
)
NARRATIVE = Feature(
    Phrase("Asking the model for a narrative, and /handoff save", "向模型索取叙述，以及 /handoff save"),
    {"llm": "stream resolveModelInfo providerRetryPolicy listProviders"},
)
_FEATURES = (
    HANDING_OFF,
    NARRATIVE,
    Feature(Phrase("The /handoff command", "/handoff 命令"), {"commands": "register"}),
    Feature(
        Phrase("Reading permissions from DSH (the session's log is used)", "从 DSH 读取权限（改用会话日志）"),
        {"sandboxPolicy": "resolve", "permissionPresets": "current set"},
    ),
    Feature(Phrase("What needs your approval", "需要你批准的操作"), {"approval": "request effectivePolicy"}),
    Feature(Phrase("Carrying a goal", "携带目标"), {"goals": "get create pause resume"}),
    Feature(
        Phrase("Passing on the results of jobs", "转交后台任务的结果"), {"jobs": "list wait read readAt"}
    ),
    Feature(
        Phrase("Following running subagents", "跟踪运行中的子代理"),
        {"subagents": "listDescendants interrupt"},
    ),
    Feature(
        Phrase("The edits of subagents that have ended", "已结束的子代理的改动"),
        {"sessionQuery": "readSession"},
    ),
    Feature(Phrase("Titles of new sessions", "新会话的标题"), {"sessionTitle": "rename"}),
    Feature(Phrase("Carrying the working directory", "携带工作目录"), {"workingDirectory": "get set"}),
    Feature(
        Phrase("Fitting notes to the room that is left", "按剩余空间裁剪提示"),
        {"tokenMeter": "measure estimateMessage"},
    ),
    Feature(Phrase("Long output in the transcript", "会话记录中的长输出"), {"spillStore": ""}),
    Feature(Phrase("Carrying schedules", "携带定时任务"), {"schedule": "list create delete"}, is_of_web=True),
    Feature(
        Phrase("Choosing a preset", "选择预设"),
        {"agentPresets": "serviceFor compositionInventory"},
        is_of_web=True,
    ),
    Feature(
        Phrase("Moving, and listing new sessions in a workspace", "迁移，以及把新会话列入工作区"),
        {"workspaceRegistry": "list create archiveSession"},
        is_of_web=True,
    ),
    Feature(
        Phrase("Opening stored sessions, and `create --to dsh`", "打开已存储的会话，以及 `create --to dsh`"),
        {"sessionController": "resolveAgent"},
        is_of_web=True,
    ),
    Feature(Phrase("The panel", "面板"), {"connection": ""}, is_of_web=True),
)
METHODS_BY_SERVICE = {
    service: methods.split() for feature in _FEATURES for service, methods in feature.needs.items()
}


def features_off(missing: Collection[str]) -> list[Phrase]:
    """A sentence for each feature that these missing services turn off."""
    is_web = not {"connection", "sessionController"} <= set(missing)
    causes = (feature.why_off(missing) for feature in _FEATURES if is_web or not feature.is_of_web)
    return [cause for cause in causes if cause]
