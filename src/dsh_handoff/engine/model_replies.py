"""A model's reply to a request outside a turn: whether to try again, and its failure in plain words."""

import random
from typing import Literal

from dsh_handoff.phrase import Phrase
from dsh_handoff.validation import Camel

OVERFLOW = "CONTEXT_WINDOW_EXCEEDED"
# A turn under the policy `always` never gives up. Here somebody waits, and there is a way on without.
_MOST_RETRIES = 10


class ReplyCall(Camel, frozen=True):
    name: str
    arguments: str  # JSON, as the model wrote it.


class Reply(Camel, frozen=True):
    finish: str  # DSH's stop, tool-calls, max-tokens, error or aborted; or silent, when we gave up waiting.
    text: str = ""
    calls: tuple[ReplyCall, ...] = ()
    failure: str = ""  # DSH's code for an error.
    retry_after_ms: float | None = None


class RetryPolicy(Camel, frozen=True):
    """A provider's `retryPolicy` in DSH's settings, which DSH itself applies only to turns."""

    mode: Literal["normal", "always"] = "normal"
    max_retries: int = 0
    retryable_codes: tuple[str, ...] = ()
    initial_delay_ms: float = 0
    max_delay_ms: float = 0
    jitter_ratio: float = 0

    def delay_ms(self, reply: Reply, retries: int) -> float | None:
        """How long to wait before trying again, after so many retries. None if it is not worth trying."""
        if self.mode == "always":
            allowed = retries < _MOST_RETRIES and reply.failure != OVERFLOW
        else:
            allowed = retries < self.max_retries and reply.failure in self.retryable_codes
        asked = reply.retry_after_ms or 0
        if reply.finish != "error" or not allowed or (asked > self.max_delay_ms and self.mode == "normal"):
            return None
        backoff = self.initial_delay_ms * 2.0**retries * (1 + self.jitter_ratio * random.uniform(-1, 1))
        return min(asked or backoff, self.max_delay_ms)


_TRY_LATER = Phrase("Try again in a while.", "请稍后再试。")
_TRY_AGAIN = Phrase("Try again.", "请重试。")
_OTHER_MODEL = Phrase(
    "Try again, or choose another model with summarizationProvider and summarizationModel.",
    "请重试，或用 summarizationProvider 和 summarizationModel 换一个模型。",
)
_CUT_OFF = (
    Phrase("The model used up its room before it had finished.", "模型还没写完就用完了输出额度。"),
    Phrase("Raise maxTokens, or lower the reasoning effort.", "请调高 maxTokens，或降低思考强度。"),
)
_NO_KEY = (
    Phrase(
        "The provider did not accept the API key, or there is none.",
        "提供方不接受 API 密钥，或尚未设置密钥。",
    ),
    Phrase("Check the key or the sign-in in DSH's settings.", "请在 DSH 的设置中检查密钥或登录状态。"),
)
_NO_CREDIT = (
    Phrase("The account at the provider has no credit or quota left.", "提供方账户的余额或额度已用完。"),
    Phrase("Top it up, then try again.", "请充值后重试。"),
)
_NO_SUCH_MODEL = (
    Phrase("DSH does not know that provider or model.", "DSH 中没有这个提供方或模型。"),
    Phrase(
        "Correct summarizationProvider and summarizationModel, or clear both.",
        "请更正 summarizationProvider 和 summarizationModel，或将两者清空。",
    ),
)
_UNREACHED = (
    Phrase("The connection to the provider failed or broke off.", "与提供方的连接失败或中断。"),
    Phrase("Check the network, then try again.", "请检查网络后重试。"),
)
_SILENT = (Phrase("The model stopped answering.", "模型长时间没有响应。"), _TRY_LATER)
_EMPTY = (Phrase("The model's reply was empty.", "模型的回复是空的。"), _OTHER_MODEL)
# The cause and what mends it, by DSH's failure code, or else by how the reply finished.
_FAILURES = {
    "RATE_LIMIT": (Phrase("The provider is limiting requests.", "提供方正在限制请求频率。"), _TRY_LATER),
    "SERVER": (Phrase("The provider's server failed.", "提供方的服务器出错。"), _TRY_LATER),
    "INVALID_REQUEST": (
        Phrase("The provider refused the request.", "提供方拒绝了这个请求。"),
        Phrase(
            "Lower maxTokens if it is more than the model allows, or choose another summarizationModel.",
            "如果 maxTokens 超出模型的上限，请调低它；也可以换一个 summarizationModel。",
        ),
    ),
    OVERFLOW: (
        Phrase("The session is too long for the model's context.", "会话超出了模型的上下文长度。"),
        Phrase("Run /compact, then try again.", "请先运行 /compact，再重试。"),
    ),
    **dict.fromkeys(("AUTH", "MISSING_CREDENTIAL", "INVALID_CREDENTIAL"), _NO_KEY),
    **dict.fromkeys(("ACCOUNT_SIGN_IN_REQUIRED", "ACCOUNT_TOKEN_INVALID"), _NO_KEY),
    **dict.fromkeys(("QUOTA", "ACCOUNT_QUOTA"), _NO_CREDIT),
    **dict.fromkeys(("NO_ADAPTER", "UNKNOWN_MODEL", "MODEL_UNSUPPORTED"), _NO_SUCH_MODEL),
    **dict.fromkeys(("TRANSPORT", "STREAM_CLOSED"), _UNREACHED),
    **dict.fromkeys(("TIMEOUT", "silent"), _SILENT),
    **dict.fromkeys(("EMPTY_RESPONSE", "stop"), _EMPTY),
    "max-tokens": _CUT_OFF,
    "tool-calls": (
        Phrase("The model called a tool and wrote no notes.", "模型调用了工具，没有写笔记。"),
        _OTHER_MODEL,
    ),
}
_UNKNOWN = Phrase("The request to the model failed ({code}).", "向模型发出的请求失败（{code}）。")
_WITH_REMEDY = Phrase("{cause} {remedy}", "{cause}{remedy}")


def cause_of_failure(reply: Reply) -> Phrase:
    """Says in one sentence why a reply is of no use."""
    cause, _ = _failure(reply)
    return cause


def failure_with_remedy(reply: Reply) -> Phrase:
    """Says why a side request's reply is of no use, and which setting or step mends that."""
    cause, remedy = _failure(reply)
    return _WITH_REMEDY.filled(cause=cause, remedy=remedy)


def is_account_problem(reply: Reply) -> bool:
    """Whether every request to that provider will fail until the user does something."""
    return _failure(reply) in (_NO_KEY, _NO_CREDIT)


def _failure(reply: Reply) -> tuple[Phrase, Phrase]:
    code = reply.failure or reply.finish
    return _FAILURES.get(code) or (_UNKNOWN.filled(code=code), _TRY_AGAIN)
