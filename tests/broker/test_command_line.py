"""The commands, and an outside client."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from PIL import Image

from bench.harness.client import PATIENCE_S
from motion_broker.apps import open_apps
from motion_broker.catalogue import Catalogue
from motion_broker.cli.parser import parse
from motion_broker.tools.arguments import check


def temporary_files(studio):
    return list((studio.root / "tmp").iterdir())


def test_the_demo_shows_both_apps_a_picture_and_a_late_write(studio):
    shown = studio.run("demo", "--out", "~/out")
    assert shown.returncode == 0, shown.stderr
    for part in (
        "SIMULATED",
        "outcome_unknown",
        "completed. Stars it made: 1",
        "[40.0, 100.0, 0.0]",
    ):
        assert part in shown.stdout
    assert shown.stdout.count("Latency of") == 2
    with Image.open(studio.root / "user/out/cavalry.png") as picture:
        assert picture.convert("RGB").getpixel((480, 270)) == (0xFF, 0x7A, 0x45)
    with Image.open(studio.root / "user/out/follow.gif") as film:
        assert film.size == (480, 270) and film.n_frames > 40
    assert temporary_files(studio) == []


def test_call_hosts_and_outcomes_reach_the_same_tools(studio):
    cavalry = studio.cavalry()
    arguments = json.dumps({"code": "'привет'", "request_id": "greeting", "agent": "shell"})
    assert studio.run("call", "cavalry_execute_script", "-", stdin=arguments).stdout == "привет\n"

    hosts = {host["name"]: host for host in json.loads(studio.run("hosts").stdout)["hosts"]}
    assert hosts[cavalry.host]["simulated"] is True
    table = studio.run("hosts", "--format", "text", COLUMNS="80").stdout
    assert hosts[cavalry.host]["scenes"][0]["scene_id"] in table
    [listed] = json.loads(studio.run("outcomes", "--agent", "shell").stdout)["outcomes"]
    assert (listed["request_id"], listed["execution_state"]) == ("greeting", "completed")
    assert json.loads(studio.run("outcomes", "greeting").stdout)["result"]["value"] == "привет"


def test_the_same_call_twice_from_a_shell_is_two_edits(studio):
    studio.cavalry()
    arguments = json.dumps({"code": "api.create('group')"})
    made = {studio.run("call", "cavalry_execute_script", arguments).stdout for _ in range(2)}
    assert len(made) == 2


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["call", "get_scene_info"], "BRIDGE_UNAVAILABLE"),
        (["call", "get_scene_info", "{oops"], "INVALID_PARAMS"),
        (["sim", "blender"], "INVALID_PARAMS"),
        (["serve", "--app", "blender"], "INVALID_PARAMS"),
    ],
)
def test_a_failure_is_one_message_and_exit_code_1(studio, arguments, code):
    failed = studio.run(*arguments)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert failed.stderr.startswith(f"{code}: ")


def test_help_has_examples_that_parse_and_wrong_usage_exits_with_2(studio, capsys):
    listed = re.findall(r"^    ([a-z-]+)\s", studio.run("--help").stdout, re.MULTILINE)
    assert {"serve", "setup", "doctor", "uninstall-host"} <= set(listed)
    catalogue = Catalogue(open_apps(None, studio.environ), read_only=False)
    for command in listed:
        with pytest.raises(SystemExit):
            parse([command, "--help"])
        examples = capsys.readouterr().out.partition("examples:\n")[2].splitlines()
        assert examples, command
        for example in examples:
            options = parse(shlex.split(example.partition("<")[0])[1:])
            if command == "call" and options.arguments != "-":
                _, tool = catalogue.find(options.tool)
                check(tool, json.loads(options.arguments))
    mistyped = studio.run("docter")
    assert mistyped.returncode == 2 and "Did you mean `doctor`?" in mistyped.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["call", "list_hosts"], ["serve"]])
def test_the_quick_commands_load_nothing_that_they_do_not_need(studio, arguments):
    listing = studio.run(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr
    loaded = {line.rpartition("|")[2].strip() for line in listing.splitlines()}
    unwanted = {"rich", "tomlkit", "psutil", "motion_broker.install"}
    assert "motion_broker.cli.parser" in loaded
    assert loaded.isdisjoint(unwanted if arguments == ["serve"] else unwanted | {"mcp"})


def test_tables_on_request_and_json_in_a_pipe(studio):
    assert "0 unsettled" in studio.run("hosts", "--format", "text").stdout
    assert "List apps and scenes" in studio.run("tools", "--format", "text").stdout
    assert "wait_s" in studio.run("tools", "get_outcome", "--format", "text").stdout
    assert json.loads(studio.run("tools", "get_outcome").stdout)["annotations"]["readOnlyHint"]


@pytest.mark.parametrize("ports", ["4640l", "46401,x", "0", "65536"])
def test_a_mistyped_port_is_refused_and_not_taken_for_the_default(studio, ports):
    listed = studio.run("call", "get_outcome", CAVALRY_PORT=ports)
    assert listed.returncode == 1 and f"CAVALRY_PORT is '{ports}'" in listed.stderr


def test_outcomes_takes_a_host_by_any_of_its_names_and_refuses_an_unknown_one(studio):
    cavalry = studio.cavalry()
    assert studio.run("call", "cavalry_execute_script", '{"code": "1"}').returncode == 0
    for name in (cavalry.host, *cavalry.host.split(":")):
        assert len(json.loads(studio.run("outcomes", "--host", name).stdout)["outcomes"]) == 1
    assert json.loads(studio.run("outcomes", "--host", "c01").stdout)["outcomes"] == []
    assert cavalry.host in studio.run("outcomes", "--host", "cavalr").stderr


@pytest.mark.parametrize(
    "line",
    ["hosts --watch", "tools", "call list_hosts", "hosts --format text", "tools --format text"],
)
def test_a_closed_pipe_ends_a_command_quietly(studio, line):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*studio.command, *line.split()]
    ended = subprocess.run(command, env=studio.environ, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_the_demo_says_so_when_its_server_dies_and_leaves_only_what_it_named(studio):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*studio.command, "demo"], env=studio.environ, **pipes) as demo:
        assert any("(simulated)" in line for line in demo.stdout)
        for process in psutil.Process(demo.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # On Windows it goes with its launcher.
                if "serve" in process.cmdline():
                    process.kill()
        printed, errors = demo.stdout.read(), demo.stderr.read()
    assert demo.returncode == 1
    assert "DEMO_FAILED: " in errors and "Traceback" not in errors
    assert all(str(path) in printed for path in temporary_files(studio))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_simulating_server_that_is_terminated_removes_its_home(studio):
    server = studio.broker("--simulate").process
    assert temporary_files(studio)
    server.terminate()
    server.wait(PATIENCE_S)
    assert temporary_files(studio) == []


def test_simulate_marks_every_result(studio):
    broker = studio.broker("--simulate")
    for tool, arguments in (
        ("get_scene_info", {}),
        ("get_outcome", {}),
        ("cavalry_execute_script", {"code": "1"}),
        ("cavalry_render_frame", {}),
        ("set_keyframe", {}),
    ):
        result = broker.call(tool, **arguments)
        assert result.data["simulated"] is True and "simulated" in result.texts[-1]
    assert broker.close() == 0
    assert not studio.home.exists()


@pytest.mark.slow
@pytest.mark.skipif("NODE_TOOLS" not in os.environ, reason=".ci/run installs the Inspector")
def test_the_official_inspector_lists_and_calls_the_tools(studio):
    inspector = shutil.which("mcp-inspector", path=f"{os.environ['NODE_TOOLS']}/node_modules/.bin")
    studio.cavalry()
    studio.cascadeur("--frames", 31)

    def inspect(method, *options):
        server = [shutil.which("motion-broker"), "serve"]
        command = [inspector, "--cli", *server, "--method", method, *options]
        return json.loads(subprocess.check_output(command, env=studio.environ))

    def call(tool, *pairs):
        return inspect("tools/call", "--tool-name", tool, "--tool-arg", *pairs)

    assert "cavalry_render_frame" in {tool["name"] for tool in inspect("tools/list")["tools"]}
    assert call("cavalry_execute_script", "code=6*7")["content"][0]["text"] == "42"
    moved = call("set_transform", "object=Cube", "frame=0", "position=[1,2,3]")
    assert moved["structuredContent"]["after"]["position"] == [1, 2, 3]
