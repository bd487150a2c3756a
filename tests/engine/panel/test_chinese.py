"""What a Chinese user meets is in Chinese, the engine's errors and approvals included."""

import ast
import re

from playwright.sync_api import expect

from tests.engine.relocation.helpers import relocation_call
from tests.support.handoffs import handoff_call
from tests.support.host import CHECKOUT

ERRORS = {"HandoffError", "BadInput", "HostFailed", "GitFailed", "SideRequestFailed"}
MET_IN_DSH = ("engine", "store", "git.py", "brief")


def test_page_in_chinese_gets_answers_errors_and_approvals_in_chinese(host, source, workspace, open_tab):
    source.command("/permission workspace-write")
    tab = open_tab(source, locale="zh-CN")
    for request, reason in (
        (relocation_call(host.workspace()), "把本会话复制到"),
        (handoff_call(agentPreset="minimal"), "启动下一个会话"),
    ):
        source.send("Go.", request)
        expect(tab.page.get_by_text(reason)).to_be_visible()
        tab.click("拒绝")
        source.wait_idle()

    tab.composer.press_sequentially("/hand")
    expect(tab.page.get_by_text("交接本会话，或查看压力")).to_be_visible()
    tab.type("/handoff ")
    expect(tab.command.last).to_contain_text("会话压力：低")
    tab.type("/handoff copy /no/such/folder")
    expect(tab.command.last).to_contain_text("找不到")
    workspace.rename(workspace.with_name("away"))
    tab.click("现在交接", tab.open_panel())
    expect(tab.panel.get_by_role("alert")).to_contain_text("已不存在")


def test_user_who_writes_chinese_gets_errors_in_chinese_without_a_page(session):
    session.prompt("修一下 /srv/app/auth/login_handler.py")
    assert "没有 `cpy`" in session.command("/handoff cpy")["text"]
    assert "不存在" in session.command("/handoff load")["text"]


def test_wrong_command_says_what_was_wrong(source):
    for line, said in (
        ("cpy B", "`cpy` is not a word of /handoff. Did you mean `copy`?"),
        ("copy", "`copy` needs a target"),
        ("off now", "`off` takes nothing after it"),
    ):
        answer = source.command(f"/handoff {line}")
        assert answer["kind"] == "error"
        assert answer["text"].startswith(said)


def test_every_error_that_a_user_of_dsh_can_meet_is_raised_in_both_languages():
    package = CHECKOUT / "src" / "dsh_handoff"
    files = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] in MET_IN_DSH]
    raised = [
        (path, node)
        for path in files
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ERRORS
    ]
    assert len(raised) > 30
    in_one = [
        f"{path.name}:{node.lineno}"
        for path, node in raised
        if not isinstance(node.args[-1], ast.Starred) and not re.search("[一-鿿]", ast.unparse(node))
    ]
    assert in_one == []
