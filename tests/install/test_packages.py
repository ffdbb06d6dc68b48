"""The wheel, the git URL and the bundle, installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(
    "NODE_TOOLS" not in os.environ, reason="needs a package index and npm packages; see .ci/run"
)


def uv(*arguments):
    subprocess.run(["uv", "--quiet", *map(str, arguments)], check=True)


def install(studio, requirement):
    """Make the studio use a new environment that holds this alone."""
    venv = studio.root / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, requirement)
    scripts = venv / ("Scripts" if sys.platform == "win32" else "bin")
    studio.command = (shutil.which("motion-broker", path=scripts),)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_with_the_sim_extra(studio, wheel, source, monkeypatch):
    url = wheel.as_uri() if source == "wheel" else f"git+{ROOT.as_uri()}"
    install(studio, f"motion-broker[sim] @ {url}")
    monkeypatch.chdir(studio.root)
    shown = studio.run("demo")
    assert shown.returncode == 0, shown.stderr
    assert shown.stdout.count("Latency of") == 2


def test_without_the_extra_serve_works_and_demo_names_it(studio, wheel, monkeypatch):
    studio.cavalry()
    install(studio, wheel)
    monkeypatch.chdir(studio.root)
    assert studio.broker().ok("cavalry_execute_script", code="6 * 7").text == "42"
    refused = studio.run("demo")
    assert refused.returncode == 1 and "`sim` extra" in refused.stderr


def test_the_bundle_validates_and_runs_with_its_settings(machine):
    studio, tools = machine.studio, Path(os.environ["NODE_TOOLS"])
    bundle = studio.run("bundle", "--out", str(studio.root)).stdout.strip()
    folder = studio.root / "Claude Extensions"
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder)
    mcpb = shutil.which("mcpb", path=tools / "node_modules/.bin")
    subprocess.run([mcpb, "validate", folder / "manifest.json"], check=True)
    cache = subprocess.check_output(["uv", "cache", "dir"], encoding="utf-8").strip()
    port = studio.ports[0]
    cavalry = studio.cavalry()
    # With this port in the environment, only the setting can lead to the simulator.
    studio.environ["CAVALRY_PORT"] = str(studio.reserve_port())
    studio.environ.pop("VIRTUAL_ENV", None)

    def start(**settings):
        """By the command that the format's own library makes of the manifest."""
        request = {
            "manifest": json.loads((folder / "manifest.json").read_bytes()),
            "extensionPath": str(folder),
            "userConfig": {"stallion_port": port, **settings},
        }
        script = """import("@anthropic-ai/mcpb")
            .then((mcpb) => mcpb.getMcpConfigForManifest(JSON.parse(process.argv[1])))
            .then((config) => console.log(JSON.stringify(config)))"""
        command = ["node", "-e", script, json.dumps(request)]
        config = json.loads(subprocess.check_output(command, cwd=tools))
        environ = config["env"] | {"UV_CACHE_DIR": cache, "UV_PYTHON": sys.executable}
        return studio.server(config["command"], *config["args"], **environ)

    def tool_names(server):
        server.connect()
        return {tool["name"] for tool in server.tools()}

    server = start()
    assert {"cavalry_get_scene", "install_cascadeur_hook"} <= tool_names(server)
    made = server.ok("cavalry_execute_script", code="api.create('group', 'From the bundle')").text
    assert cavalry.artist(f"api.getNiceName({json.dumps(made)})") == "From the bundle"
    machine.add_apps()
    confirm = server.ok("install_cascadeur_hook").data["confirm"]
    server.ok("install_cascadeur_hook", confirm=confirm)
    studio.cascadeur("--frames", 31, "--user-dir", machine.settings.parent)
    assert server.ok("set_current_frame", frame=7).data["current_frame"] == 7
    assert server.close() == 0
    assert not list(folder.rglob("PySide6"))

    server = start(use_cavalry=False)
    names = tool_names(server)
    assert "get_scene_info" in names and "cavalry_get_scene" not in names
    assert server.close() == 0
    assert start(use_cavalry=False, use_cascadeur=False).close() == 1
