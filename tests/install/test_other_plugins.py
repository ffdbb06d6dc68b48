"""Cascadeur's `Python.Events` list, which other plug-ins write too."""

import json

import pytest

from bench.harness.studio import until

OURS = "motion_broker_events"


@pytest.fixture(autouse=True)
def plugin(machine):
    """One whose installer leaves out the app's own package. Gives the file that shows it ran."""
    machine.add_apps()
    folder, ran = machine.user / "plugins", machine.studio.root / "ran"
    for name in ("other/__init__.py", "other/scene_activated/__init__.py"):
        machine.write(folder / name, "")
    script = f"def run(scene=None): open({str(ran)!a}, 'w').close()"
    machine.write(folder / "other/scene_activated/note.py", script)
    set_python(machine, Path=[str(folder)], Events=["other"])
    return ran


def set_python(machine, **lists):
    settings = json.loads(machine.settings.read_bytes())
    settings["Python"] |= lists
    machine.write(machine.settings, json.dumps(settings))


def events(machine):
    return json.loads(machine.settings.read_bytes())["Python"]["Events"]


def start(machine):
    folders = "--user-dir", machine.settings.parent, "--install-dir", machine.program
    return machine.studio.cascadeur("--frames", 11, *folders)


def problems(machine, *options):
    return {each["code"] for each in machine.run("doctor", *options)["diagnostics"]}


@pytest.fixture(params=["user", "startup"])
def options(request, machine):
    return ["cascadeur"] if request.param == "user" else ["--cascadeur-home", machine.program]


def test_it_connects_beside_a_plugin_that_dropped_the_apps_events(machine, plugin, options):
    machine.run("install-host", *options, "--apply")
    assert events(machine)[:2] == ["events", "other"]
    simulator = start(machine)
    assert machine.run("doctor", *options, "--live", "--timeout", 20)["status"] == "CONNECTED"
    simulator.kill()

    plugin.unlink()
    set_python(machine, Commands=["commands", "other"])
    machine.run("uninstall-host", *options, "--apply")
    start(machine)
    assert plugin.exists() and events(machine) == ["events", "other"]


def test_uninstalling_gives_an_untouched_list_back_as_it_was(machine):
    before = machine.files()
    machine.run("install-host", "cascadeur", "--apply")
    machine.run("uninstall-host", "cascadeur", "--apply")
    assert machine.files() == before


@pytest.mark.parametrize("later", [["other"], ["other", "events", OURS]])
def test_doctor_names_a_list_that_was_rewritten_and_installing_mends_it(machine, options, later):
    machine.run("install-host", *options, "--apply")
    set_python(machine, Events=later)
    assert problems(machine, *options) >= {"EVENTS_LIST_CHANGED"}
    machine.run("install-host", *options, "--apply")
    assert events(machine)[:2] == ["events", "other"]
    assert "EVENTS_LIST_CHANGED" not in problems(machine, *options)


def test_without_the_apps_events_a_timer_starts_it_and_opened_files_are_noticed(machine):
    machine.run("install-host", "cascadeur", "--apply")
    set_python(machine, Events=["other", OURS])
    simulator, broker = start(machine), machine.studio.local_broker("--app", "cascadeur")
    until(lambda: not broker.call("get_scene_info").is_error)
    first = broker.ok("get_scene_info").data
    other = str(machine.studio.root / "other.casc")
    simulator.artist(f"import shutil; shutil.copy({first['path']!r}, {other!r})")
    simulator.artist(f"app.get_data_source_manager().load_scene({other!r})")
    assert broker.ok("get_scene_info").data["scene_id"] != first["scene_id"]
