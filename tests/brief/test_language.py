import pytest

from dsh_handoff.brief.language import choose_language


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["Fix the bug in 登录 page handling"], "en"),
        (["把 UserService 的 getById 改成 async", "ok"], "zh"),
        (["ログイン画面を修正して"], "en"),
        (["修复 packages/web/src/components/user-settings/profile/avatar-upload.tsx"], "zh"),
        (["看看C:\\Users\\me\\my-project\\src\\main\\java\\com\\shop\\App.java"], "zh"),
        (["https://example.com/" + "docs/" * 50 + " 读一下"], "zh"),
        (["运行 `npm run build and then test all the things`"], "zh"),
        (["Please open docs/说明.md and fix it"], "en"),
        (["open /home/me/项目/文档/说明.md"], "en"),
        ([], "en"),
    ],
)
def test_language(texts, language):
    assert choose_language("auto", texts) == language
