import http.client
import json
import socket
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support.chats import Claude
from tests.support.home import wait_for


def fetch(address, method="GET", **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(method, f"{parts.path}?{parts.query}", headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def test_every_request_needs_the_token_or_this_servers_cookie(home, serve):
    chat = Claude(home).turn("secret")
    (address, token), (other, _) = serve(), serve()
    for path in (
        "/",
        f"/{chat.id}",
        "/sessions",
        "/static/style.css",
        f"/{chat.id}?token=é".replace("é", "%C3%A9"),
    ):
        assert fetch(address + path).status == 403
    response = fetch(f"{address}/{chat.id}?token={token}")
    cookie = response.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "Expires" not in cookie
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert [fetch(f"{at}/", Cookie=cookie.split(";")[0]).status for at in (address, other)] == [
        200,
        403,
    ]


def test_it_listens_on_loopback_and_checks_the_host_but_not_its_port(home, serve):
    address, token = serve()
    bound = {c.laddr.ip for c in psutil.Process(serve.process.pid).net_connections()}
    assert bound <= {"127.0.0.1", "::1"}
    hosts = ("localhost:1234", "[::1]:9", "evil.example", "localhost.evil.example:80")
    assert [fetch(f"{address}/?token={token}", Host=host).status for host in hosts] == [
        200,
        200,
        403,
        403,
    ]


def test_only_its_own_pages_can_start_a_terminal(home, serve):
    chat = Claude(home).turn("hello")
    address, token = serve()
    url = f"{address}/{chat.id}/resume?token={token}"
    origins = ({}, {"Origin": "http://localhost:1"}, {"Origin": address})
    assert [fetch(url, "POST", **origin).status for origin in origins] == [403, 403, 200]
    assert fetch(url).status == 405


def test_the_token_that_a_browser_is_given_works_once(home, serve):
    chat = Claude(home).turn("hello")
    home.program("browser", 'echo "$1" > ~/opened')
    address, token = serve("view", chat.id[:8], env={"BROWSER": "missing:browser"})
    opened = home.path / "opened"
    url = wait_for(lambda: opened.exists() and opened.read_text().strip())
    assert url.startswith(address) and address.endswith(chat.id) and token not in url
    assert [fetch(url).status for _ in range(2)] == [200, 403]


@pytest.mark.parametrize(
    ("option", "env"), [(["--no-browser"], {}), ([], {"SESSIONLOG_NO_BROWSER": "1"})]
)
def test_without_a_browser_the_address_is_printed(home, serve, option, env):
    chat = Claude(home).turn("hello")
    home.program("browser", "touch ~/opened")
    address, token = serve("view", chat.id, *option, env=env | {"BROWSER": "browser"})
    assert fetch(f"{address}?token={token}").status == 200 and not (home.path / "opened").exists()


def test_a_taken_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = home.run("sessionlog", "serve", "--port", str(taken.getsockname()[1]))
    assert done.returncode == 1 and "it is in use" in done.stderr


def test_unknown_ids_and_bad_ranges_are_refused_clearly(home, serve):
    id = Claude(home).turn("hello").id
    address, token = serve()
    for path, status in (
        ("nobody?", 404),
        ("..%2f..%2fetc%2fpasswd?", 404),
        (f"{id}?agent=../x&", 404),
        (f"{id}/page/9?", 404),
        (f"{id}/page/-1?", 400),
        (f"{id}/event/99/raw?", 404),
        (f"{id}/event/x?", 400),
        ("sessions?mode=regex&q=(&", 400),
    ):
        response = fetch(f"{address}/{path}token={token}")
        assert (response.status, response.headers.get_content_type()) == (status, "text/plain"), (
            path
        )


def test_a_path_in_a_transcript_leads_nowhere_outside_its_session(home):
    secret = home.write("secret.txt", "top secret")
    chat = Claude(home).prompt("go").spill("its own")
    (link := chat.path.with_suffix("") / "tool-results/link.txt").symlink_to(secret)
    for path in (secret, link):
        chat.shell("x", f"<persisted-output>\nFull output saved to: {path}\n")
    exported = home.ok("sessionlog", "export", chat.id)
    assert "its own" in exported and "top secret" not in exported
    assert home.found("--grep", "top secret") == []


@pytest.mark.parametrize("form", ["html", "md", "json"])
def test_an_export_masks_credentials_unless_told_not_to(home, form):
    key = "sk-ant-api03-" + "Ab1" * 10
    chat = Claude(home).turn(f"use {key}", "postgres://me:hunter22@db").shell(f"KEY={key} run", key)
    chat.call("Fetch", {"url": "x", "headers": {"api_key": "plainsecret"}}).subagent(key).reply(
        "marmalade"
    )
    home.ok("sessionlog", "export", chat.id, "-o", f"out.{form}")
    masked = (home.path / f"out.{form}").read_text()
    plain = home.ok("sessionlog", "export", chat.id, "--format", form, "--no-redact")
    for secret in ("Ab1Ab1", "hunter22", "plainsecret"):
        assert secret in plain and secret not in masked
    assert "marmalade" in masked and (
        form != "json" or json.loads(masked)["session"]["id"] == chat.id
    )


def test_markdown_export_fences_what_another_renderer_would_act_on(home):
    chat = Claude(home).turn("<script>x</script>", "**fine**").reply("```\nnever closed")
    exported = home.ok("sessionlog", "export", chat.id, "--format", "md")
    assert "```text\n<script>x</script>\n```" in exported and "\n**fine**\n" in exported
    assert "````markdown\n```\nnever closed\n````" in exported


@pytest.mark.parametrize("form", ["md", "json"])
def test_a_text_export_loads_no_library_of_the_pages(home, form):
    chat = Claude(home).turn("hello walrus")
    traced = home.run(
        "strace", "-e", "trace=openat", "sessionlog", "export", chat.id, "--format", form
    )
    assert "hello walrus" in traced.stdout and "/transcript/" in traced.stderr
    assert "/jinja2/" not in traced.stderr and "/pygments/" not in traced.stderr


@pytest.mark.parametrize("damage", ["sessions SET facts = x'5b'", "passages SET packed = x'0102'"])
@pytest.mark.parametrize("asked_by", ["list page", "preview"])
def test_a_damaged_index_is_rebuilt_for_whoever_meets_it(home, serve, damage, asked_by):
    chat = Claude(home).turn("hello", "a walrus")
    for _ in range(2):
        home.ccs()
    with closing(sqlite3.connect(next(home.cache.glob("index-*.db")))) as db, db:
        db.execute(f"UPDATE {damage}")
    if asked_by == "preview":
        assert "a walrus" in home.ok("sessionlog", "preview", chat.id)
    else:
        address, token = serve()
        assert chat.id in home.ok("curl", "-sf", f"{address}/sessions?token={token}&q=walrus")


def test_the_list_takes_filters_in_its_query_and_names_a_wrong_one(home, serve):
    Claude(home).turn("walrus here")
    Claude(home, home.folder("blog")).turn("walrus there")
    address, token = serve()
    found = fetch(f"{address}/sessions?token={token}&q=walrus+in:blog").text
    assert "there" in found and "1 session" in found
    refused = fetch(f"{address}/sessions?token={token}&q=is:late")
    assert refused.status == 400 and "none of pinned" in refused.text
