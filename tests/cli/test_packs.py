"""Taking sessions to another machine."""

import io
import json
import os
import tarfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog.archive import pack_file
from sessionlog.model import Failure
from sessionlog.system.lines import zstd
from tests.support.chats import Claude, Codex, Copilot, Cursor, Gemini, Opencode, Pi, Qwen, expired
from tests.support.home import Home, logged


@pytest.fixture
def server(home):
    return Home(home.path.parent / "server")


def pack_of(server, *chats):
    server.ok("sessionlog", "pack", *(chat.id for chat in chats), "-o", "work.pack")
    return server.path / "work.pack"


def unpack(home, pack, *words, cwd="here"):
    return home.run("sessionlog", "unpack", pack, *words, cwd=home.folder(cwd))


def stored(home):
    tops = [top for top in home.path.glob(".*") if top.name not in (".cache", ".local")]
    return {path: path.read_bytes() for top in tops for path in top.rglob("*") if path.is_file()}


def rewritten(pack, edit):
    """`edit` changes the manifest and the members, which are each a header and its content."""
    with tarfile.open(fileobj=io.BytesIO(zstd().decompress(pack.read_bytes()))) as archive:
        first, *members = [[each, archive.extractfile(each).read()] for each in archive]
    edit(manifest := json.loads(first[1]), members)
    with zstd().open(pack, "wb") as file, tarfile.open(fileobj=file, mode="w|") as archive:
        for header, content in [(first[0], json.dumps(manifest).encode()), *members]:
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return pack


def adding(name, kind=tarfile.REGTYPE, is_listed=True):
    def edit(manifest, members):
        header = tarfile.TarInfo(f"1/{name}")
        header.type, header.linkname = kind, "/etc"
        members.append([header, b""])
        if is_listed:
            manifest["sessions"][0]["files"][name] = 0

    return edit


@pytest.mark.parametrize("builder", [Claude, Codex, Pi, Gemini, Qwen, Copilot, Cursor])
def test_a_session_arrives_whole_and_is_brought_up_to_date(home, server, builder):
    chat = builder(server).turn("Retry the webhooks", "zzreply").shell("make", "zzoutput")
    server.run("resume", "-l", cwd=chat.folder)
    pack = pack_of(server, chat)
    chat.folder.rename(away := server.path / "away")
    assert unpack(home, pack).stdout.startswith('Unpacked "Retry the webhooks", in ~/here.')
    assert home.listed(here := home.path / "here") == logged(here) == [chat.id]
    assert "zzoutput" in home.ok("sessionlog", "export", chat.id, "--format", "json")
    before = stored(home)
    assert unpack(home, pack).stdout.startswith("Already had") and stored(home) == before

    earlier = pack.rename(server.path / "earlier.pack")
    away.rename(chat.folder)
    done = unpack(home, pack_of(server, chat.turn("and sign them")), cwd="elsewhere")
    assert done.stdout.startswith("Brought up to date") and done.stderr == ""
    assert "a later version" in unpack(home, earlier).stdout
    assert [(s["cwd"], s["prompts"]) for s in home.ccs()] == [(str(here), 2)]


def test_sub_agents_outputs_and_marks_come_along_through_a_pipe(home, server):
    chat = Claude(server).turn("hello")
    child = chat.subagent("helper").turn("look")
    (output,) = chat.spill("a long output").path.parent.rglob("*.txt")
    (output.parent / "link").symlink_to(server.write("secret", "zzsecret"))
    Claude(server).turn("a neighbour")
    for words in (("name", chat.id, "My name"), ("pin", chat.id)):
        server.ok("sessionlog", *words)
    pipe = f"HOME={server.path} sessionlog pack {chat.id[:8]} | sessionlog unpack"
    home.ok("bash", "-o", "pipefail", "-c", pipe)
    (session,) = home.ccs()
    assert (session["title"], session["pinned"], session["cwd"]) == ("My name", True, chat.cwd)
    for path in (chat.path, child.path, output):
        assert stored(home)[home.path / path.relative_to(server.path)] == path.read_bytes()
    assert b"zzsecret" not in b"".join(stored(home).values())


def test_a_codex_fork_brings_its_history_and_its_name(home, server):
    parent = Codex(server).turn("the shared start")
    fork = parent.continued(parent.path.stat().st_size, "01a2d679-0000-7000-8000-000000000001")
    fork.turn("the fork's own").rename("Named in Codex")
    assert unpack(home, pack_of(server, fork)).stdout.startswith('Unpacked "Named in Codex"')
    assert [e["text"] for e in home.events(fork, "prompt")] == [
        "the shared start",
        "the fork's own",
    ]


def test_an_archived_session_is_packed_and_does_not_expire_on_arrival(home, server):
    for chat in (expired(server), expired(server, Gemini)):
        assert unpack(home, pack_of(server, chat)).returncode == 0
        (session,) = home.ccs("-t", chat.agent)
        assert session["state"] == "ready"
    assert "lastUpdated" in Path(session["path"]).read_text().splitlines()[-1]


def test_into_chooses_the_folder_and_moves_no_other_session(home, server):
    chat, own = Claude(server).turn("hello"), Claude(home, server.folder()).turn("mine")
    unpack(home, pack_of(server, chat), "--into", target := home.folder("target"))
    assert {s["id"]: s["cwd"] for s in home.ccs()} == {chat.id: str(target), own.id: own.cwd}
    assert "no folder" in unpack(home, server.path / "work.pack", "--into", "absent").stderr


def test_a_diverged_session_is_refused_by_name_and_the_others_arrive(home, server):
    chat, other = Claude(server).turn("hello"), Pi(server).turn("another")
    unpack(home, pack_of(server, chat))
    ours = Claude(home, chat.folder, id=chat.id).turn("went on here")
    before = ours.path.read_bytes()
    done = unpack(home, pack_of(server, chat.turn("went on there"), other))
    assert done.returncode == 1 and chat.id in done.stderr and "differently" in done.stderr
    assert ours.path.read_bytes() == before and other.id in home.found()


def test_a_compaction_here_is_not_overwritten(home, server):
    chat = Claude(server).turn("hello")
    unpack(home, pack_of(server, chat))
    Claude(home, chat.folder, id=chat.id).entry("system", subtype="compact_boundary")
    assert "differently" in unpack(home, pack_of(server, chat.turn("more"))).stderr
    assert "nothing arrived" in home.run("sessionlog", "unpack").stderr


def test_a_name_that_was_given_here_outlasts_an_update(home, server):
    chat = Claude(server).turn("hello")
    unpack(home, pack_of(server, chat))
    Claude(home, chat.folder, id=chat.id).rename("Mine")
    assert 'date "Mine"' in unpack(home, pack_of(server, chat.turn("more"))).stdout


def _first(manifest):
    return manifest["sessions"][0]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (adding("../../.bashrc"), "leaves the store"),
        (adding("/etc/profile"), "leaves the store"),
        (adding("config.toml"), "no part of"),
        (adding("hooks.json", is_listed=False), "does not list"),
        (adding("sessions/link", tarfile.SYMTYPE), "no plain file"),
        (lambda _, members: members.clear(), "lacks"),
        (lambda manifest, _: _first(manifest).update(id="another"), "holds no session"),
        (lambda manifest, _: _first(manifest).update(id="--yolo"), "wrong id"),
        (lambda manifest, _: _first(manifest).update(pinned="yes"), "wrong pinned"),
        (lambda manifest, _: _first(manifest)["files"].update(large=10**11), "at most 20 GB"),
        (lambda manifest, _: manifest.update(version=2), "newer sessionlog"),
    ],
)
def test_an_unsound_pack_changes_nothing(home, server, edit, said):
    pack = pack_of(server, Codex(server).turn("hello"), Pi(server).turn("sound"))
    before = stored(home)
    done = unpack(home, rewritten(pack, edit))
    assert (done.returncode, done.stdout) == (1, "") and said in done.stderr
    assert stored(home) == before and os.listdir(home.cache / "in-transit") == []


def test_a_pack_cannot_write_a_projects_memory(home, server):
    chat = Claude(server, id="memory").turn("hello")
    pack = rewritten(pack_of(server, chat), adding(f"{chat.path.parent.name}/memory/MEMORY.md"))
    assert "no part of" in unpack(home, pack).stderr


def test_no_flags_are_taken_from_a_pack(home, server):
    chat = Codex(server).turn("hello")
    pack = rewritten(pack_of(server, chat), lambda m, _: _first(m).update(flags=["-s", "x"]))
    assert unpack(home, pack).returncode == 0
    assert home.ccs()[0]["command"] == ["codex", "resume", chat.id]


def test_opencode_imports_only_the_session_itself_and_no_permission(home, server):
    chat = Opencode(server).turn("hello")
    rules = [{"action": "allow"}, {"action": "deny"}]
    export = {"info": {"id": chat.id, "permission": rules}, "messages": [{"id": "msg_1"}]}
    server.program("opencode", f"echo '{json.dumps(export)}'")
    home.program("opencode", 'cp "$3" ~/imported')
    assert "did not take" in unpack(home, pack_of(server, chat)).stderr
    assert json.loads((home.path / "imported").read_text())["info"]["permission"] == rules[1:]
    export["messages"][0]["sessionID"] = "ses_another"
    server.program("opencode", f"echo '{json.dumps(export)}'")
    assert "something else" in unpack(home, pack_of(server, chat)).stderr


def test_a_pack_is_not_written_to_a_terminal_or_over_a_transcript(home, terminal):
    chat = Claude(home).turn("hello")
    assert "own file" in home.run("sessionlog", "pack", chat.id, "-o", chat.path).stderr
    screen = terminal()
    screen.enter(f"sessionlog pack {chat.id}; sessionlog unpack")
    screen.expect("(?s)a pack is no text.*give a FILE")


@settings(max_examples=150)
@given(st.binary(max_size=2000), st.data())
def test_a_cut_or_changed_pack_is_refused_or_gives_the_same_files(tmp_path_factory, content, data):
    folder = tmp_path_factory.mktemp("pack")
    (folder / "file").write_bytes(content)
    entry = pack_file.Entry("pi", "an-id", files={"é/" + "long" * 40: len(content)})
    packed = bytearray(b"".join(pack_file.packed([entry], [[folder / "file"]])))
    at = data.draw(st.integers(0, 10_000)) % len(packed)
    with pytest.raises(Failure):
        pack_file.extract(io.BytesIO(packed[:at]), str(tmp_path_factory.mktemp("cut")))
    packed[at] ^= data.draw(st.integers(0, 255))
    try:
        assert pack_file.extract(io.BytesIO(packed), str(folder)) == [entry]
    except Failure:
        return
    assert (folder / "1" / next(iter(entry.files))).read_bytes() == content
