"""The wheel, the git URL and the bundle, installed away from the checkout."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
SYSTEMS_WITHOUT_QUICKJS = ["x86_64-apple-darwin", "aarch64-pc-windows-msvc"]
SYSTEMS = [
    *SYSTEMS_WITHOUT_QUICKJS,
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        "NODE_TOOLS" not in os.environ, reason="needs a package index and npm packages; see .ci/run"
    ),
]


def uv(*arguments):
    command = ["uv", "--no-python-downloads", *map(str, arguments)]
    return subprocess.check_output(command, encoding="utf-8")


def resolve_to_wheels(system, python, *sources):
    """Fails if anything would have to be compiled."""
    target = ("--python-platform", system, "--python-version", python)
    return uv("pip", "compile", "--only-binary", ":all:", *target, *sources)


def install(studio, requirement):
    """Gives a new environment that holds this alone, and its command."""
    venv = studio.root / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, requirement)
    scripts = venv / ("Scripts" if sys.platform == "win32" else "bin")
    return venv, shutil.which("motion-broker", path=scripts)


def add_namesakes(studio, venv):
    """Other people's `broker` and `adapters`, which are never run. Gives variables for a server."""
    wheels_alone = ("--no-deps", "--only-binary", ":all:")
    uv("pip", "install", "--python", venv, *wheels_alone, "broker", "adapters")
    for name in ("broker", "adapters", "host_side"):
        (folder := studio.root / "python path" / name).mkdir(parents=True)
        (folder / "__init__.py").write_text("raise SystemExit('A namesake was imported.')")
    return {"PYTHONPATH": str(folder.parent)}


def do_the_main_job(machine, venv, start_server):
    """With the server's own host code in both apps: alone, and then beside the namesakes."""
    machine.add_apps()
    server = start_server()
    server.connect()
    confirm = server.ok("install_cascadeur_hook").data["confirm"]
    server.ok("install_cascadeur_hook", confirm=confirm)
    cavalry = machine.studio.cavalry()
    machine.studio.cascadeur("--frames", 11, "--user-dir", machine.settings.parent)
    edit_and_preview(server, cavalry, 1)
    server = start_server(**add_namesakes(machine.studio, venv))
    server.connect()
    edit_and_preview(server, cavalry, 2)


def edit_and_preview(server, cavalry, take):
    server.ok("cavalry_edit", ops=[{"op": "create", "type": "ellipse", "name": f"Take {take}"}])
    assert f"Take {take}" in cavalry.artist(
        "api.getCompLayers(true).map(id => api.getNiceName(id))"
    )
    server.ok("set_transform", object="Cube", frame=0, position=[take, 0, 0])
    assert server.ok("get_transform", object="Cube", frame=0).data["position"] == [take, 0, 0]
    for preview in ("cavalry_render_frame", "capture_viewport"):
        assert server.ok(preview).picture.startswith(b"\x89PNG")
    assert server.close() == 0


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def bundle(machine):
    """Unpacked, as a client keeps it."""
    folder = machine.studio.root / "Claude Extensions"
    with zipfile.ZipFile(machine.command("bundle").stdout.strip()) as archive:
        archive.extractall(folder)
    return folder


def project_in(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def pins_in(bundle):
    """The versions for this system, by name."""
    pins = {}
    for pin in map(Requirement, project_in(bundle)["dependencies"]):
        [exact] = pin.specifier
        assert exact.operator == "==" and pin.url is None
        if pin.marker is None or pin.marker.evaluate():
            pins[canonicalize_name(pin.name)] = exact.version
    return pins


def test_the_wheel_claims_only_our_own_names(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert [name for name in names if not name.startswith("motion_")] == []
    assert "motion_broker/cli/bundle_pins.txt" in names


def test_the_wheel_with_the_sim_extra_runs_the_main_job_and_the_demo(machine, wheel):
    studio = machine.studio
    venv, command = install(studio, f"motion-broker[sim] @ {wheel.as_uri()}")
    studio.command = (command,)
    do_the_main_job(machine, venv, lambda **environ: studio.server(command, "serve", **environ))
    shown = studio.run("demo", PYTHONPATH=str(studio.root / "python path"))
    assert shown.returncode == 0 and shown.stdout.count("Latency of") == 2, shown.stderr
    source = json.loads(studio.run("install-host", "cascadeur").stdout)["source"]
    again = json.loads(studio.run("install-host", "--source", source).stdout)
    assert again["status"] == "ALREADY_INSTALLED"


def test_a_git_install_runs_the_main_job_and_says_what_the_demo_needs(machine):
    studio = machine.studio
    venv, command = install(studio, f"git+{ROOT.as_uri()}")
    do_the_main_job(machine, venv, lambda **environ: studio.server(command, "serve", **environ))
    studio.command = (command,)
    refused = studio.run("demo")
    assert refused.returncode == 1
    assert "pyside6-essentials, quickjs-ng, skia-python, uharfbuzz. " in refused.stderr
    assert "`sim` extra" in refused.stderr and "C compiler" in refused.stderr
    for app in (("cavalry", "--port", "0"), ("cascadeur",)):
        assert studio.run("sim", *app, "--control").stderr == refused.stderr


def test_the_bundle_runs_the_main_job_with_its_settings_and_its_pins(machine, bundle):
    studio, tools = machine.studio, Path(os.environ["NODE_TOOLS"])
    mcpb = shutil.which("mcpb", path=tools / "node_modules/.bin")
    subprocess.run([mcpb, "validate", bundle / "manifest.json"], check=True)
    # With another port in the environment, only the setting can lead to the simulator.
    studio.environ["CAVALRY_PORT"] = str(studio.reserve_port())
    studio.environ |= {"UV_CACHE_DIR": uv("cache", "dir").strip(), "UV_PYTHON": sys.executable}
    studio.environ.pop("VIRTUAL_ENV", None)

    def start(settings=None, **environ):
        """By the command that the format's own library makes of the manifest."""
        request = {
            "manifest": json.loads((bundle / "manifest.json").read_bytes()),
            "extensionPath": str(bundle),
            "userConfig": {"stallion_port": studio.ports[0], **(settings or {})},
        }
        script = """import("@anthropic-ai/mcpb")
            .then((mcpb) => mcpb.getMcpConfigForManifest(JSON.parse(process.argv[1])))
            .then((config) => console.log(JSON.stringify(config)))"""
        command = ["node", "-e", script, json.dumps(request)]
        config = json.loads(subprocess.check_output(command, cwd=tools))
        return studio.server(config["command"], *config["args"], **config["env"], **environ)

    do_the_main_job(machine, bundle / ".venv", start)
    listed = json.loads(uv("pip", "list", "--python", bundle / ".venv", "--format", "json"))
    installed = {canonicalize_name(each["name"]): each["version"] for each in listed}
    del installed["broker"], installed["adapters"]
    assert installed == pins_in(bundle)

    server = start({"use_cavalry": False, "all_tools": True})
    server.connect()
    names = {tool["name"] for tool in server.tools()}
    assert "get_scene_info" in names and "cavalry_get_scene" not in names
    assert server.close() == 0
    assert start({"use_cavalry": False, "use_cascadeur": False}).close() == 1


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_pins_are_whole_within_our_bounds_and_need_no_compiler(bundle, system):
    """If this fails after a change of dependencies, renew the pins as docs/install.md says."""
    pythons = SpecifierSet(project_in(bundle)["requires-python"])
    oldest, *_, newest = pythons.filter(f"3.{minor}" for minor in range(40))
    for python in (oldest, newest):
        both = (ROOT / "pyproject.toml", bundle / "pyproject.toml")
        lines = resolve_to_wheels(system, python, "--no-header", "--no-annotate", *both).split()
        pins = {pin.partition(";")[0].strip() for pin in project_in(bundle)["dependencies"]}
        assert lines and set(lines) <= pins


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_newest_libraries_that_we_allow_need_no_compiler(system):
    """An installer takes the newest version, also where that has only source code."""
    target = ("--python-platform", system, "--python-version", "3.11", "--no-header")
    newest = uv("pip", "compile", *target, ROOT / "pyproject.toml")
    assert newest == resolve_to_wheels(system, "3.11", "--no-header", ROOT / "pyproject.toml")


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_demo_compiles_only_what_the_manual_says(system):
    system = system.replace("aarch64-manylinux_2_28", "aarch64-manylinux_2_31")  # For Qt.
    compiled = ["--no-binary", "quickjs-ng"] if system in SYSTEMS_WITHOUT_QUICKJS else []
    compiled += ["--no-binary", "uharfbuzz"] if system == "aarch64-pc-windows-msvc" else []
    resolve_to_wheels(system, "3.11", "--extra", "sim", *compiled, ROOT / "pyproject.toml")


def test_a_release_s_registry_entry_points_at_its_bundle(machine):
    printed = machine.command("bundle", "--repository", "owner/name").stdout.splitlines()
    bundle, entry = (machine.studio.root / line for line in printed)
    server = json.loads(entry.read_text())
    [package] = server["packages"]
    assert server["name"] == "io.github.owner/name" and len(server["description"]) <= 100
    assert package["identifier"].endswith(f"/releases/download/v{server['version']}/{bundle.name}")
    assert package["fileSha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
