"""`setup`, on config files as people have them."""

import json
import stat
import sys
import tomllib
from pathlib import Path

import pytest

from motion_broker.install import commented_json

OTHERS = {"theme": "тёмная", "mcpServers": {"other": {"command": "npx", "env": {"KEY": "secret"}}}}


def read(path):
    text = path.read_text(encoding="utf-8")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


@pytest.mark.parametrize(
    ("client", "folder", "name", "section"),
    [
        ("claude-desktop", "config", "Claude/claude_desktop_config.json", "mcpServers"),
        ("claude-code", "user", ".claude.json", "mcpServers"),
        ("codex", "user", ".codex/config.toml", "mcp_servers"),
        ("cursor", "user", ".cursor/mcp.json", "mcpServers"),
        ("vscode", "config", "Code/User/mcp.json", "servers"),
        ("gemini-cli", "user", ".gemini/settings.json", "mcpServers"),
    ],
)
def test_each_client_gets_its_entry_in_its_own_file(machine, client, folder, name, section):
    assert machine.run("setup", client, "--apply")["status"] == "INSTALLED"
    entry = read(getattr(machine, folder) / name)[section]["motion-broker"]
    assert entry["args"][-3:] == ["serve", "--tools", "core"]
    assert entry["env"]["MOTION_BROKER_HOME"] == str(machine.studio.home)
    assert entry.get("type") == ("stdio" if client == "vscode" else None)


def test_it_previews_merges_backs_up_and_the_entry_starts_the_server(machine):
    path = machine.write(machine.user / ".cursor/mcp.json", json.dumps(OTHERS))
    before = machine.files()
    preview = machine.run("setup", "cursor", "--read-only")
    assert (preview["status"], machine.files()) == ("WOULD_INSTALL", before)
    assert "secret" not in json.dumps(preview)

    backup, _ = machine.run("setup", "cursor", "--read-only", "--apply")["changes"]
    assert (machine.user / backup["path"]).read_bytes() == before[path][0]
    config = read(path)
    entry = config["mcpServers"].pop("motion-broker")
    assert config == OTHERS
    assert json.loads(preview["snippet"])["mcpServers"]["motion-broker"] == entry

    installed = machine.files()
    assert machine.run("setup", "cursor", "--apply")["status"] == "ALREADY_INSTALLED"
    assert machine.files() == installed

    assert Path(entry["command"]).is_absolute()
    server = machine.studio.server(entry["command"], *entry["args"], **entry["env"])
    server.connect()
    assert server.call("set_current_frame", frame=1).error["code"] == "READ_ONLY"

    assert machine.run("setup", "cursor", "--remove", "--apply")["status"] == "REMOVED"
    assert read(path) == OTHERS


def test_setting_up_again_keeps_the_options_that_it_does_not_name(machine):
    def serve_options(*options):
        snippet = machine.run("setup", "cursor", *options, "--apply")["snippet"]
        configs = (json.loads(snippet), read(machine.user / ".cursor/mcp.json"))
        shown, written = (config["mcpServers"]["motion-broker"]["args"] for config in configs)
        assert shown == written
        return " ".join(written).partition("serve ")[2]

    assert serve_options("--read-only") == "--tools core --read-only"
    assert serve_options("--app", "cavalry") == "--tools core --read-only --app cavalry"
    assert serve_options("--app", "cascadeur") == "--tools core --read-only --app cascadeur"
    assert serve_options("--tools", "all") == serve_options("--read-only") == serve_options()
    assert serve_options() == "--tools all --read-only --app cascadeur"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_read_only_file_with_a_bom_crlf_and_tabs_keeps_its_style(machine, encoding):
    others = OTHERS | {"cut short": "\ud83d"}
    text = json.dumps(others, indent="\t").replace("\n", "\r\n")
    path = machine.write(machine.user / "мой проект/.mcp.json", text.encode(encoding))
    path.chmod(0o400)
    mode = path.stat().st_mode
    backup, _ = machine.run("setup", "claude-code", "--config", path, "--apply")["changes"]
    assert path.read_bytes().startswith('{\r\n\t"theme": "тёмная",\r\n'.encode())
    assert read(path)["cut short"] == "\ud83d"
    assert set(read(path)["mcpServers"]) == {"other", "motion-broker"}
    assert path.stat().st_mode == (machine.user / backup["path"]).stat().st_mode == mode
    assert not mode & stat.S_IWUSR


def test_a_backup_goes_to_the_private_home_and_not_into_the_project(machine):
    path = machine.write(machine.user / "project/.mcp.json", json.dumps(OTHERS))
    backup, _ = machine.run("setup", "claude-code", "--config", path, "--apply")["changes"]
    assert list(path.parent.iterdir()) == [path]
    assert Path(backup["path"]).is_relative_to(machine.studio.home)
    assert read(Path(backup["path"])) == OTHERS
    assert sys.platform == "win32" or stat.S_IMODE(machine.studio.home.stat().st_mode) == 0o700


def test_toml_keeps_its_comments(machine):
    text = '# mine\r\nmodel = "o3"  # quick\r\n\r\n[mcp_servers.other]\r\ncommand = "npx"\r\n'
    text += '\r\n[profiles.a]\r\nmodel = "b"\r\n'
    path = machine.write(machine.user / ".codex/config.toml", text.encode("utf-8-sig"))
    machine.run("setup", "codex", "--apply")
    assert set(read(path)["mcp_servers"]) == {"other", "motion-broker"}
    assert machine.run("setup", "codex")["status"] == "ALREADY_INSTALLED"
    machine.run("setup", "codex", "--remove", "--apply")
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n/* mine\n"servers": {}}', "line 2"),
        ('{"servers": {', "not valid JSON"),
        ('{"a": 1, "a": 2}', "`a` twice"),
        ('{"servers": []}', "`servers` is not an object"),
        ('{"имя": 1}'.encode("cp1251"), "not saved as UTF-8"),
        ('{"servers": {"motion-broker": {"command": "npx"}}}', "some other server"),
    ],
)
def test_a_file_that_cannot_be_kept_whole_is_left_with_the_cause(machine, content, cause):
    machine.write(machine.config / "Code/User/mcp.json", content)
    before = machine.files()
    report = machine.run("setup", "vscode", "--apply")
    assert not report["ok"] and cause in report["message"]
    assert json.loads(report["snippet"])["servers"]["motion-broker"]["type"] == "stdio"
    assert machine.files() == before


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // mine\n  "servers": {\n    "web": {"url": "http://a//b"}, // last\n  },\n}\n',
        '/* mine */ {\r\n\t"inputs": [1, /* "servers": {}, */ 2,] // last\r\n}\r\n',
        '{"servers": {"web": {"a": ",}"} /* mine */} // last\n}',
        '{"servers": { // mine\n"motion-broker": {"command": "motion-broker", // last\n'
        '"args": ["serve"]}}}',
        "// mine\n// last",
    ],
)
def test_comments_and_trailing_commas_stay_where_the_client_allows_them(machine, text):
    path = machine.write(machine.config / "Code/User/mcp.json", text)

    def values():
        assert all(comment in path.read_text("utf-8") for comment in (" mine", "// last"))
        return json.loads(commented_json.plain(path.read_text("utf-8")).strip() or "{}")

    others = values()
    others.setdefault("servers", {}).pop("motion-broker", None)
    assert machine.run("setup", "vscode", "--read-only", "--apply")["ok"]
    config = values()
    assert config["servers"].pop("motion-broker")["args"][-1] == "--read-only"
    assert config == others
    assert machine.run("setup", "vscode", "--apply")["changes"] == []
    if "motion-broker" not in text:
        assert machine.run("setup", "vscode", "--remove", "--apply")["ok"]
        assert values() == others


def test_a_comment_is_named_where_the_client_would_not_start_with_it(machine):
    machine.write(machine.user / ".claude.json", "{\n// mine\n}")
    assert "comment on line 2" in machine.run("setup", "claude-code", "--apply")["message"]


def test_the_store_build_of_claude_desktop_is_found(machine):
    folder = machine.data / "Packages/Claude_pzs8/LocalCache/Roaming/Claude"
    folder.mkdir(parents=True)
    assert machine.run("setup", "claude-desktop")["path"].startswith(str(folder))


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_linked_config_stays_a_link(machine):
    target = machine.write(machine.user / "dotfiles/claude.json", "{}")
    (machine.user / ".claude.json").symlink_to(target)
    machine.run("setup", "claude-code", "--apply")
    assert (machine.user / ".claude.json").is_symlink() and "mcpServers" in read(target)
