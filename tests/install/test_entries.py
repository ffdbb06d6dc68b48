"""Which config entries count as ours, and the command that `setup` writes."""

import json
import shutil
import sys
import sysconfig
from importlib.metadata import distribution

import pytest
import tomlkit

OPTIONS = ["--read-only", "--app", "cavalry"]
VARIABLES = {"CAVALRY_HOST": "localhost", "MINE": "1"}
FALLBACK_OF_0_1 = ["/usr/bin/python3", "-P", "-m", "broker", "serve"]


def configure(machine, command, *arguments):
    entry = {"command": command, "args": arguments, "env": VARIABLES}
    config = {"mcpServers": {"motion-broker": entry}}
    return machine.write(machine.user / ".cursor/mcp.json", json.dumps(config))


def entry_in(path):
    return json.loads(path.read_bytes())["mcpServers"].get("motion-broker")


@pytest.mark.parametrize(
    "words",
    [
        ["/home/jo/.local/share/uv/tools/motion-broker/bin/motion-broker", "serve", *OPTIONS],
        [r"C:\Users\Jo Smith\Scripts\motion-broker.exe", "serve", *OPTIONS],
        [*FALLBACK_OF_0_1, *OPTIONS],
        ["python", "-P", "-m", "motion_broker", "serve", *OPTIONS],
        ["uvx", "--from", "git+file:///src/x", "motion-broker", "serve", *OPTIONS],
        ["uvx", "motion-broker[sim]@0.1.0", "serve", *OPTIONS],
        ["uv", "run", "--directory", "serve", "motion-broker", "serve", *OPTIONS],
        ["cmd", "/c", "motion-broker", "serve", *OPTIONS],
        ["sh", "-c", "'/opt/my tools/motion-broker' serve " + " ".join(OPTIONS)],
    ],
    ids=" ".join,
)
def test_an_entry_of_ours_is_rewritten_with_its_options_and_can_be_removed(machine, words):
    path = configure(machine, *words)
    assert machine.run("setup", "cursor", "--remove", "--apply")["status"] == "REMOVED"
    assert entry_in(path) is None

    configure(machine, *words)
    assert machine.run("setup", "cursor", "--apply")["status"] == "INSTALLED"
    entry = entry_in(path)
    assert entry["args"][-4:] == ["serve", *OPTIONS] and "broker" not in entry["args"]
    assert entry["env"].items() >= VARIABLES.items() and shutil.which(entry["command"])


@pytest.mark.parametrize(
    "words",
    [
        ["npx", "message-broker", "serve"],
        ["python", "-m", "broker", "checkout"],
        ["/src/motion-broker/other-server", "serve"],
        ["npx", "filesystem-server", "/src/motion-broker"],
    ],
    ids=" ".join,
)
def test_another_server_that_mentions_a_broker_is_left_alone(machine, words):
    configure(machine, *words)
    before = machine.files()
    for options in ([], ["--remove"]):
        assert machine.run("setup", "cursor", *options, "--apply")["status"] == "ENTRY_CONFLICT"
    assert machine.files() == before


def test_doctor_names_each_entry_that_cannot_start_with_the_command_that_mends_it(machine):
    def steps():
        problems = machine.run("doctor")["diagnostics"]
        return [p["next_step"].split("`")[1] for p in problems if p["code"] == "ENTRY_OUTDATED"]

    configure(machine, *FALLBACK_OF_0_1)
    entry = {"command": FALLBACK_OF_0_1[0], "args": FALLBACK_OF_0_1[1:]}
    project = machine.studio.root / ".codex/config.toml"
    machine.write(project, tomlkit.dumps({"mcp_servers": {"motion-broker": entry}}))
    machine.write(machine.user / ".claude.json", "{ damaged")
    assert steps() == [
        f'motion-broker setup codex --config "{project}" --apply',
        "motion-broker setup cursor --apply",
    ]
    machine.run("setup", "codex", "--config", f'"{project}"', "--apply")
    machine.run("setup", "cursor", "--apply")
    assert steps() == []


def test_the_script_is_found_wherever_the_installer_put_it(machine, monkeypatch):
    """As after `pip install --user`, which uses another folder than Python's own scripts."""
    name, installed = (
        "motion-broker" + sysconfig.get_config_var("EXE"),
        distribution("motion-broker"),
    )
    record = machine.user / "base/lib/site-packages/motion_broker-1.dist-info/RECORD"
    machine.write(record, f"../../bin/{name},,\n")
    for copied in ("METADATA", "entry_points.txt"):
        machine.write(record.with_name(copied), installed.read_text(copied))
    monkeypatch.syspath_prepend(record.parents[1])

    def written():
        machine.run("setup", "cursor", "--apply")
        entry = entry_in(machine.user / ".cursor/mcp.json")
        return [entry["command"], *entry["args"]]

    assert written() == [sys.executable, "-P", "-m", "motion_broker", "serve", "--tools", "core"]
    script = machine.write(machine.user / "base/bin" / name, "")
    assert written() == [str(script), "serve", "--tools", "core"]
