"""Failures in two languages."""

import errno

from dsh_handoff.errors import BadInput, phrase_of
from dsh_handoff.phrase import Phrase

FAILED = Phrase("Not saved: {cause}", "未保存：{cause}")


def test_cause_inside_a_sentence_takes_its_language_and_keeps_its_braces():
    cause = BadInput("{a} is gone.", "{a} 已不存在。")
    error = BadInput(*FAILED.filled(cause=phrase_of(cause)))
    assert str(error) == "Not saved: {a} is gone."
    assert error.phrase.text("zh") == "未保存：{a} 已不存在。"


def test_error_of_the_system_is_a_sentence_in_both():
    full = OSError(errno.ENOSPC, "No space left on device")
    assert phrase_of(full) == ("No space left on device.", "磁盘空间不足。")
