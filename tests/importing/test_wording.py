"""How `import` words titles and causes, and what it prints. Every name, address and password here is fictional."""

import pytest

from tests.helpers import cli, git

AUTHORS = ["alice", "travis", "管理员", "张三", "Noor Haddad", "The Robot"]
TITLES = {
    "Fix thank you page crash": "Thank you page crash",
    "Fix crash on the Thanks page": "Crash on the Thanks page",
    "Fix the pager on Python 3.x. This fixes #18": "Pager on Python 3.x",
    "修复感谢页面白屏": "感谢页面白屏",
    "fix: 管理员无法登录": "管理员无法登录",
    "fix: 金额错误 @李四": "金额错误",
    "fix: 运费错误，感谢小明的反馈": "运费错误",
    "Fix the rounding by @erin": "Rounding",
    "Fix reported by Ann Lee: total is negative": "Total is negative",
    "Fix /home/index route returning 404": "/home/index route returning 404",
    "Fix for loop skipping the last row": "Fix for loop skipping the last row",
    "Fix in operator for sets": "Fix in operator for sets",
    "Fix for the crash on saving": "Crash on saving",
    "fixing up templates more": "Fixing up templates more",
    "Fix to allow free items": "Allow free items",
    "Fixing #SHOP-29. The index is off by one": "The index is off by one",
    "Fix 5000 ms timeout": "5000 ms timeout",
    "Fix redirect to https://shop.example/in when logged out": "Redirect to https://shop.example/in when logged out",
    "Fix redirect to https://shop.example/in": "Redirect to https://shop.example/in",
    "Fix empty receipts, see https://shop.example/forum": "Empty receipts",
    "Fix #51: crash when #52 is applied": "Crash when #52 is applied",
    "Fix slow search after #53": "Slow search after #53",
    "Fix the coupon in #54": "Coupon",
    "Check for null to fix #55": "Check for null",
    f"Fix rows {'#60, ' * 30}and more": f"Rows {'#60, ' * 30}"[:119] + "…",
    "Fix/login redirect (#33)": "Login redirect",
    "修复分页请求两次问题(I4AB0C)": "分页请求两次问题",
    "修复脱敏不生效问题（IABCDE）": "脱敏不生效问题",
    "Fix quoting (INSERT)": "Quoting (INSERT)",
    "修复 issue#I5AB2C": "Bug in total.py",
    "cmd: Fix incorrect cmd dir": "Incorrect cmd dir",
    "zsh: fix completion of flags": "Completion of flags (zsh)",
    "cmd: Fix #612 (#614)": "Bug in total.py",
    "Some fixes\n\nThe total was stale.": "The total was stale",
}
KEPT = [
    "The total is wrong thanks to a stale cache.",
    "Thanks to a stale cache, the total is wrong.",
    "Error reported by Postgres when the table is empty. The value is provided by Redis and may be stale.",
    "The value, provided by Redis, may be stale.",
    "Django's recent fix changed this. Works with @property now.",
    "logo@2x.png was missing from git@forge.example:shop/cart.git",
    "It passed password=None, password=password, password=self.key2 and password=read_key2().",
    "It failed only on travis.",
    "The reported total was wrong, according to the log.",
    "管理员的密码错误，感谢页面白屏。",
    "Note: it is slow.\nCaused by: java.io.IOException",
]
CAUSES = {
    "Ask us. Contact:bob@corp.example or josé@corp.example": "Ask us. Contact: or",
    "联系bob@corp.example。": "联系。",
    "It is slow.\n\nReporter: Sam Hill\nAssignee: Tom Fox\nTested: Lee Wong\nSigned off by: Una Bell\n"
    "\tAcked-by: Tab Guy\nRelease-Note: none\n反馈人：赵六": "It is slow.",
    "Seen while pairing with Maria Garcia.\n\nCo-authored-by: Maria Garcia <m@corp.example>": (
        "Seen while pairing with a contributor."
    ),
    "alice saw this. @bob please review. cc @carol": "a contributor saw this. a contributor please review.",
    "Applying Kim's fix, via Lou's patch, after input from @mo.": (
        "Applying a contributor's fix, via a contributor's patch, after input from a contributor."
    ),
    "It uses Noor's recent fix.": "It uses a contributor's recent fix.",
    "The crash reported by Ann Lee in May is back.": "The crash reported by a contributor in May is back.",
    "It is slow. Reported by Kim. Thanks Lou!": "It is slow.",
    "由王五反馈，和张三一起排查。": "由某位贡献者反馈，和某位贡献者一起排查。",
    "It used postgres://admin:hunter2pass@db.corp.test/x": "It used postgres://admin:[secret]@db.corp.test/x",
    "It had DB_PASSWORD=Xk29fjq8Lm3zPq and password=SuperSecret123 or pwd='sesame'": (
        "It had DB_PASSWORD=[secret] and password=[secret] or pwd='[secret]'"
    ),
    "密码：Abc12345!，已过期": "密码：[secret]，已过期",
}


@pytest.fixture
def project(project):
    for author in AUTHORS:
        project.git("commit", "--allow-empty", "-m", "Join", f"--author={author} <author@test.invalid>")
    return project


def causes_of(project, bodies):
    for number, body in enumerate(bodies):
        project.commit(f"Fix case {number}\n\n{body}")
    return [bug["attempts"][0]["claim"] for bug in project.bugs()]


def test_a_title_loses_only_its_prefixes_references_and_people(project):
    for message in TITLES:
        project.commit(message)
    assert project.titles() == list(TITLES.values())


def test_ordinary_text_is_not_taken_for_a_person_or_a_secret(project):
    assert causes_of(project, KEPT) == KEPT


def test_a_cause_has_no_people_trailers_or_passwords(project):
    assert causes_of(project, CAUSES) == list(CAUSES.values())


def test_a_regression_is_stated_once(project):
    fix = project.commit("Fix the total")
    bodies = [f"Regression from {fix}.", f"It rounds twice. This is a regression caused by commit {fix}."]
    assert causes_of(project, [*bodies, "Regression from 0123abcd."])[1:] == [
        "A regression from B001.",
        "It rounds twice.\n\nA regression from B001.",
        "Regression from 0123abcd.",
    ]


def test_the_summary_says_what_a_run_did(project):
    assert "--match" in cli("import")
    fix = project.commit("Fix the total")
    assert cli("import").startswith("Imported 1 bug from 8 commits into context. With a test: 0.")
    assert cli("import") == "Found no new fix in 8 commits.\n"
    project.revert(fix)
    assert "\nWould update 1 existing bug. " in cli("import", "--dry-run")
    assert cli("import").startswith("Updated 1 existing bug. ")


def test_a_missing_object_is_explained(project):
    project.commit("Fix the total")
    name = git(project.root, "rev-parse", "HEAD~1:src/cart")
    (project.root / ".git/objects" / name[:2] / name[2:]).unlink()
    message = cli("import", status=2)
    assert "git failed to read the history" in message and name in message and "git fsck" in message
