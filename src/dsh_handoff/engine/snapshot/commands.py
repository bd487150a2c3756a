"""`/handoff save` and `/handoff load`."""

from dsh_handoff.engine.entry_points import Invocation, Subcommand
from dsh_handoff.engine.snapshot.load import load
from dsh_handoff.engine.snapshot.save import save
from dsh_handoff.phrase import Phrase
from dsh_handoff.store.document_file import DOCUMENT

_SAVED = Phrase(
    "Saved {path} ({size:,} bytes). Read it before you commit it.",
    "已保存 {path}（{size:,} 字节）。提交前请先检查。",
)
_REDACTED = Phrase("Secrets redacted: {count}.", "已脱敏 {count} 处。")
_SHORTENED = Phrase(
    "It was cut to fit maxDocumentBytes, and says what it left out.",
    "内容已按 maxDocumentBytes 裁剪，文档中注明了省略的部分。",
)
_REPLACED = Phrase("The previous version is kept at {path}", "上一个版本保存在 {path}")
_LOADED = Phrase("Loaded {path}", "已加载 {path}")


def _save(call: Invocation) -> str:
    language = call.language
    saved = save(call.services, call.session_id, language)
    lines = [
        _SAVED(language, path=saved.path, size=saved.size),
        _REDACTED(language, count=saved.redacted) if saved.redacted else "",
        _SHORTENED(language) if saved.shortened else "",
        _REPLACED(language, path=saved.replaced) if saved.replaced else "",
    ]
    return "\n".join(filter(None, lines))


def _load(call: Invocation) -> str:
    loaded = load(call.services, call.session_id, call.language)
    return f"{_LOADED(loaded.language, path=loaded.path)}\n{loaded.drift}"


SUBCOMMANDS = (
    Subcommand(
        "save", Phrase(f"write this work's notes to {DOCUMENT}", f"把交接笔记写入 {DOCUMENT}"), _save, "save"
    ),
    Subcommand(
        "load", Phrase("bring those notes into this session", "把这份笔记加载到本会话"), _load, "load"
    ),
)
