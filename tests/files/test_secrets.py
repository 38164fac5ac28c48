import json
import re

import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART
from tests.helpers import SYMPTOM, TOKEN, cli, commit, contents, edit, found, host, mkdocs, rules, write

RANDOM = "q7Zk3Jd8wPq1Lm9Xc4Vb7Nt2Ry6Hs5Gf0AeUiOpS"
HEX = "4be1c07a9d3f5e2b8c6a1d0f9e8b7a6c" * 2
KEY = (
    "-----BEGIN RSA PRIV" + f"ATE KEY-----\nMIIE{RANDOM}\n{RANDOM[::-1]}\n-----END RSA PRIV" + "ATE KEY-----"
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (KEY, RANDOM[::-1]),
        (json.dumps({"key": KEY}), RANDOM[::-1]),
        ("AK" + "IA" + "Q7ZK3JD8WPQ1LM9X", "Q7ZK3JD8"),
        (f"aws_secret_access_key = {RANDOM}", RANDOM),
        (f"\x1b[1;32m{TOKEN}\x1b[0m", TOKEN),
        (f"令牌是{TOKEN}。", TOKEN),
        ("gl" + f"pat-{RANDOM[:20]}", RANDOM[:20]),
        ("AI" + f"za{RANDOM[:35]}", RANDOM[:35]),
        ("xo" + f"xb-1234-5678-{RANDOM[:24]}", RANDOM[:24]),
        (f"Authorization: Bearer eyJ{RANDOM}.{RANDOM}", RANDOM),
        ("redis://:" + "s3cr3tPw@cache:6379", "s3cr3tPw"),
        ("sk-or" + "-v1-" + HEX, HEX),
        ("sk-svc" + f"acct-{RANDOM}-{RANDOM}", RANDOM),
        (f"Cookie: session=eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM[::-1]}; Path=/", RANDOM[::-1]),
        ("gs" + f"k_{RANDOM}", RANDOM),
        ("https://oapi.dingtalk.com/robot/send?access_" + f"token={HEX}", HEX),
        *(
            (f"https://u:{value}@db.example/x", value[-4:])
            for value in ("k3#Jd8w", "k3?Jd8w", "k3@Jd8w", "k3,Jd8w")
        ),
        ("postgres://postgres:" + "postgres@db.example/x", ":postgres"),
        ("postgres://postgres:" + "k3Jd8w@localhost/x", "k3Jd8w"),
        *(
            (f"mysql://{user}:{value}@{host}", value)
            for user, value, host in (
                ("root", "k3Jd8w", "db.example.com:27?app=a@b"),
                ("root", "k3Jd8w密", "数据库/x"),
                ("u", "2024#k3Jd8w", "db.corp/x"),
                ("ops@corp.com", "k3Jd8wPq", "db.corp"),
            )
        ),
        (f"Bearer **{RANDOM}**", RANDOM),
    ],
)
def test_a_secret_is_found_and_never_echoed(tree, text, value):
    edit(tree, BUG, SYMPTOM, f"```\n{text}\n```")
    assert found(tree) == [("secret", BUG, 10)]
    outputs = [
        cli("check", tree, "--format", style, status=1) for style in ("text", "json", "github", "gitlab")
    ]
    assert value not in "".join([*outputs, cli("export", tree), cli("show", "B1", "--tree", tree)])


@pytest.mark.parametrize(
    "text",
    [
        "commit 4be1c07a9d3f5e2b8c6a1d0f9e8b7a6c5d4e3f2a",
        "id 550e8400-e29b-41d4-a716-446655440000",
        "sha512-" + RANDOM * 2 + "==",
        "Authorization: Bearer <token>",
        "Authorization: Bearer $ACCESS_TOKEN_FOR_STAGING_1",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
        "gh" + "p_" + "x" * 36,
        "AK" + "IAIOSFODNN7EXAMPLE",
        "postgres://user:password@db, mysql://root:${PASSWORD}@db, https://a:****@b, ssh://git@host:22/x",
        "http://localhost:8000/@vite/client and http://h:80?to=a@b.example",
        "打开http://127.0.0.1:3000，登录名ops@example.com",
        f"oci://registry:5000@sha256:{HEX} docker://python:3.12-slim@sha256:{HEX}",
        "mysql://${USER:-shop}:${PASS:-x1}@db, a://u:$db_pass@h, a://u:%PW%@h, a://u:{{pw}}@h, a://u:%s@h",
        "redis://账号:这里填密码@服务器",
        "amqp://guest:guest@rabbit:5672, mysql://root:root@127.0.0.1/t, postgres://shop:shop@localhost",
        "sk-learn-compatible-estimator-wrapper-for-pipelines",
        r"a://u:\*\*\*\*@db.corp a://u:\<db.password>@db.corp a://u:$DB\_PASS@db.corp a://u:$dbPass1@db",
        "xai-service-7d9f8b6c5d-x2k4q-worker-0001 sk-1234-fix-login-timeout-on-k8s-cluster",
        "访问https://corp.com，账号:ops@corp.com |http://host:8080|ops@corp.com| ssh://git@host:repo@v1",
        "The bearer authentication-middleware-v2 rejects it.",
        "The file starts with -----BEGIN PRIV" + "ATE KEY----- and is cut short.",
        f"{TOKEN} <!-- context-tree: allow-secret -->",
        f"<!-- context-tree: allow-secret -->\n```\n{TOKEN}\n```",
    ],
)
def test_no_false_alarm(tree, text):
    edit(tree, BUG, SYMPTOM, text)
    assert found(tree) == []


@pytest.mark.parametrize(
    "text",
    [
        "github\\_p" + f"at\\_11AB\\_{RANDOM}",
        "sk\\_li" + f"ve\\_{RANDOM}",
        "gl" + f"pat\\-{RANDOM[:20]}",
        "gh" + f"p&#95;{RANDOM[:10]}\u200b{RANDOM[10:36]}",
        "gh" + f"p_{RANDOM[:10]}**{RANDOM[10:30]}**{RANDOM[30:36]}",
        f"https:\\/\\/u:{RANDOM}@db.example",
        f"Bearer\u00a0{RANDOM}",
    ],
)
def test_a_secret_is_found_as_the_page_would_show_it(tree, text):
    edit(tree, BUG, SYMPTOM, f"A\\_b &amp; {text} and \\*more")
    assert found(tree) == [("secret", BUG, 9)]
    shown = load_tree(tree).find("B1").description.text
    assert re.fullmatch(r"A\\_b &amp; .{0,12}\[secret\](@db.example)? and \\\*more", shown)


def test_another_finding_does_not_echo_it(tree):
    edit(tree, BUG, "Status: Resolved", f"Status: {TOKEN}")
    assert rules(tree) == ["invalid-status", "secret"]
    assert TOKEN[4:] not in cli("check", tree, status=1)


def test_only_files_that_would_be_published_count(tree):
    write(tree, {"run.log": TOKEN, "sessions/s.md": TOKEN})
    assert found(tree) == []
    edit(tree, BUG, SYMPTOM, "See [the log](../../run.log).")
    assert found(tree) == [("secret", "run.log", 1)]


def test_neither_fail_on_nor_a_baseline_nor_a_bare_ignore_lets_it_through(tree, tmp_path):
    edit(tree, BUG, SYMPTOM, TOKEN)
    host(tmp_path, "fail_on: never, ignore: ['Cart-module/']")
    cli("check", "--write-baseline", status=1)
    assert "error[secret]" in mkdocs(tmp_path, status=1)


def test_nothing_from_git_or_an_excluded_path_is_published(tree, tmp_path):
    write(tree, {"Cart-module/bugs/B3.md": f"# B3 Leaked {TOKEN}\nStatus: Open\n"})
    edit(tree, "Cart-module/bugs/B2.md", "Refund is a cent off", "Hushed matter")
    edit(tree, CART, "Refund is a cent off](bugs/B2.md)", "Hushed matter](bugs/B2.md)\nHushed summary.")
    edit(tree, "root_index.md", "(Tax-module/index.md)", "(Tax-module/index.md)\nHushed module.")
    commit(tmp_path)
    (tree / "Cart-module/bugs/B3.md").unlink()
    commit(tmp_path)
    mkdocs(host(tmp_path, "exclude: [B2.md, Tax-module/]"))
    everything = b"".join(contents(tmp_path / "site").values()) + cli("export").encode()
    assert b"B3: deleted" in everything
    assert TOKEN.encode() not in everything
    assert b"Hushed" not in everything
    assert "0 errors, 0 warnings" in cli("check")
