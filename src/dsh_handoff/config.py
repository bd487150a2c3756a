"""The one schema of settings. The plugin's copy is generated from it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, convert

from dsh_handoff.errors import BadInput
from dsh_handoff.phrase import Phrase, lines
from dsh_handoff.setting_problems import LARGEST, setting_problems

_REFUSED = Phrase("The dsh-handoff settings need mending:", "dsh-handoff 的设置需要修改：")

Count = Annotated[int, Meta(ge=1, le=LARGEST)]
Share = Annotated[float, Meta(ge=0.01, le=1)]


class Config(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    turns_watch: Count = 10
    turns_soft: Count = 20
    turns_urgent: Count = 30
    steps_watch: Count = 250
    steps_soft: Count = 500
    steps_urgent: Count = 900
    context_watch: Share = 0.40
    context_soft: Share = 0.60
    context_urgent: Share = 0.85
    tokens_watch: Count = 128_000
    tokens_soft: Count = 256_000
    tokens_urgent: Count = 400_000
    handoff_dir: str = ".dsh/handoffs"
    language: Literal["auto", "zh", "en"] = "auto"
    conclude_turn: bool = True
    auto_open_new_session: bool = True
    auto_handoff: bool = False
    transcript: bool = True
    transcript_tool_output: bool = True
    transcript_reasoning: bool = False
    transcript_max_chars: Annotated[int, Meta(ge=0, le=LARGEST)] = 0
    # Below this, the header and the notes on what was cut would not fit.
    brief_max_tokens: Annotated[int, Meta(ge=1000, le=LARGEST)] = 10_000
    restore_after_compaction: bool = True
    restore_max_tokens: Annotated[int, Meta(ge=1000, le=LARGEST)] = 8000
    subagents: Literal["interrupt", "keep"] = "interrupt"
    summarization_provider: str = ""
    summarization_model: str = ""
    max_tokens: Count = 65_536  # What DSH gives its own summary. The thinking counts against it.
    # Below this, the header and the headings would leave no room for notes.
    max_document_bytes: Annotated[int, Meta(ge=2000, le=LARGEST)] = 32_768
    git_timeout_ms: Annotated[int, Meta(ge=1, le=3_600_000)] = 10_000


def parse_config(values: Mapping[str, Any]) -> Config:
    """Raises `BadInput` with a line for every setting that is refused."""
    if problems := setting_problems(values, Config):
        raise BadInput(*lines([_REFUSED, *problems.values()]))
    return convert(values, Config)
