"""`install-host`, `uninstall-host` and the chat tool, on stand-ins for the apps' folders."""

import errno
import hashlib
import json
import shutil
from pathlib import Path

import pytest

import motion_hosts
from motion_broker.install import plan

HOST_CODE = Path(motion_hosts.__file__).parent / "cascadeur"
SMALL = ("--frames", 11)


@pytest.fixture(autouse=True)
def apps(machine):
    machine.add_apps()


def codes(report):
    return {problem["code"] for problem in report["diagnostics"] if problem["severity"] == "error"}


@pytest.mark.parametrize("route", ["cavalry", "user", "startup"])
def test_the_app_boots_from_the_installed_files_and_uninstalling_leaves_no_trace(machine, route):
    studio = machine.studio
    options, boot = {
        "cavalry": (["cavalry"], lambda: studio.cavalry("--script", machine.script)),
        "user": (
            ["cascadeur"],
            lambda: studio.cascadeur(*SMALL, "--user-dir", machine.settings.parent),
        ),
        "startup": (
            ["--cascadeur-home", machine.program],
            lambda: studio.cascadeur(*SMALL, "--install-dir", machine.program),
        ),
    }[route]
    windows_style = machine.settings.read_text().replace("\n", "\r\n")
    machine.write(machine.settings, windows_style.encode("utf-8-sig")).chmod(0o444)
    before = machine.files()

    def status(command, *more):
        return machine.run(command, *options, *more)["status"]

    assert status("install-host") == "WOULD_INSTALL"
    assert machine.files() == before and not studio.home.exists()
    assert status("install-host", "--apply") == "INSTALLED"
    assert status("install-host", "--apply") == "ALREADY_INSTALLED"

    simulator = boot()
    report = machine.run("doctor", *options, "--live", "--timeout", 20)
    assert report["ok"], report["diagnostics"]
    [host] = report["hosts"]
    assert (host["name"], host["state"], host["route"]) == (simulator.host, "connected", "mailbox")
    if route != "cavalry":
        assert report["hook"]["status"] == "MANAGED_HOOK_MATCH"
        assert machine.command("call", "set_current_frame", '{"frame": 3}').returncode == 0
    simulator.kill()

    assert status("uninstall-host") == "WOULD_REMOVE"
    assert status("uninstall-host", "--apply") == "REMOVED"
    assert machine.files() == before and not (studio.home / "cascadeur-host").exists()
    assert status("uninstall-host", "--apply") == "NOT_INSTALLED"


def test_with_no_app_named_it_takes_those_that_it_finds(machine):
    shutil.rmtree(machine.script.parents[1])
    reports = machine.run("install-host", "--apply")["apps"]
    assert (reports["cascadeur"]["status"], reports["cavalry"]["status"]) == (
        "INSTALLED",
        "SKIPPED",
    )
    shutil.rmtree(machine.settings.parent)
    assert machine.run("install-host")["status"] == "APP_NOT_FOUND"
    assert machine.run("install-host", "cascadeur")["status"] == "APP_NOT_FOUND"


def test_settings_changed_since_are_kept_on_uninstalling(machine):
    machine.run("install-host", "cascadeur", "--apply")
    settings = json.loads(machine.settings.read_bytes())
    assert settings["Python"]["Events"] == ["events", "motion_broker_events"]
    settings["Python"]["Path"].append("D:/mine")
    machine.write(machine.settings, json.dumps(settings | {"Language": "ru"}))
    machine.run("uninstall-host", "cascadeur", "--apply")
    assert json.loads(machine.settings.read_bytes()) == {
        "ScriptsDir": "",
        "Python": {"Path": ["D:/mine"], "Commands": ["commands"], "Scripts": ["scripts"]},
        "Language": "ru",
    }


def test_settings_that_cannot_be_rewritten_stop_the_whole_installation(machine):
    machine.write(machine.settings, '{\n  // mine\n  "Python": {}\n}')
    before = machine.files()
    report = machine.run("install-host", "cascadeur", "--apply")
    assert "comment on line 2" in report["message"] and "motion_broker_events" in report["message"]
    assert machine.files() == before and not machine.studio.home.exists()


@pytest.mark.parametrize("app", ["cavalry", "cascadeur"])
def test_a_file_that_is_not_ours_is_neither_overwritten_nor_removed(machine, app):
    options = ["cavalry"] if app == "cavalry" else ["--cascadeur-home", machine.program]
    path = Path(machine.run("install-host", *options, "--apply")["path"])
    machine.write(path, path.read_bytes() + b"\n# mine")
    before = machine.files()
    for command in ("install-host", "uninstall-host"):
        assert machine.run(command, *options, "--apply")["status"] == "HOOK_CONFLICT"
    assert "HOOK_REVIEW_REQUIRED" in codes(machine.run("doctor", *options))
    assert machine.files() == before


def before_each_change(monkeypatch, action):
    make = plan._make
    monkeypatch.setattr(plan, "_make", lambda change: (action(change), make(change)))


def test_settings_saved_meanwhile_stay_and_what_was_written_is_taken_back(machine, monkeypatch):
    before_each_change(monkeypatch, lambda _: machine.write(machine.settings, '{"Language": "ru"}'))
    paths = set(machine.files())
    report = machine.run("install-host", "cascadeur", "--apply")
    assert (report["status"], report["execution_state"]) == ("FILE_CHANGED", "rolled_back")
    assert set(machine.files()) == paths and machine.settings.read_text() == '{"Language": "ru"}'
    assert not (machine.studio.home / "cascadeur-host").exists()


def test_changes_that_cannot_be_taken_back_are_named(machine, monkeypatch):
    def fail_once_the_script_is_there(change):
        if machine.script.exists():
            raise OSError(errno.EIO, "Input/output error")

    before_each_change(monkeypatch, fail_once_the_script_is_there)
    report = machine.run("install-host", "cavalry", "--apply")
    assert (report["status"], report["execution_state"]) == ("FILESYSTEM_ERROR", "failed")
    assert report["changed"] == [str(machine.script)] and "half-way" in report["message"]


def test_the_reported_source_can_be_given_as_the_source(machine):
    source = machine.run("install-host", "cascadeur")["source"]
    assert machine.run("doctor", "cascadeur")["source"] == source
    assert machine.run("install-host", "--source", source, "--apply")["source"] == source
    assert machine.run("install-host", "cascadeur")["status"] == "ALREADY_INSTALLED"


@pytest.mark.parametrize("app", ["cavalry", "cascadeur"])
def test_code_with_a_receipt_of_version_0_1_is_upgraded_and_removed(machine, app):
    before, python = machine.files(), machine.program / "resources/scripts/python"
    options, root, receipt, names = {
        "cavalry": (
            ["cavalry"],
            machine.script.parent,
            "motion-broker_assets/receipt.json",
            ["motion-broker.js"],
        ),
        "cascadeur": (
            ["--cascadeur-home", machine.program],
            python,
            "motion_broker_host/receipt.json",
            [
                "events/application_started/motion_broker_startup.py",
                "motion_broker_host/hook.py",
                "motion_broker_host/faults.py",
            ],
        ),
    }[app]
    made = [receipt.partition("/")[0], *([] if root.exists() else ["."])]
    digest = hashlib.sha256(b"older").hexdigest()
    for name in names:
        machine.write(root / name, "older")
    written = {"digests": dict.fromkeys(names, digest), "made_folders": made}
    machine.write(root / receipt, json.dumps(written))

    assert "HOOK_OUTDATED" in codes(machine.run("doctor", *options))
    assert machine.run("install-host", *options, "--apply")["replaces_old_code"] is True
    assert not any(path.is_file() and path.read_bytes() == b"older" for path in root.rglob("*"))
    machine.run("uninstall-host", *options, "--apply")
    assert machine.files() == before


def test_wrong_folders_get_the_replaced_bridges_statuses(machine):
    def status(*options):
        return machine.run("install-host", *options)["status"]

    assert status("--cascadeur-home", "Cascadeur") == "ABSOLUTE_PATH_REQUIRED"
    assert status("--cascadeur-home", machine.user) == "INVALID_CASCADEUR_LAYOUT"
    assert status("--cascadeur-home", machine.program, "--source", machine.user) == "INVALID_SOURCE"
    hook = machine.run("install-host", "--cascadeur-home", machine.program)["path"]
    machine.write(Path(hook), "#" * 70_000)
    assert status("--cascadeur-home", machine.program) == "HOOK_TOO_LARGE"


def test_a_cascadeur_with_old_code_is_named_and_renewed(machine):
    older = machine.user / "older"
    shutil.copytree(HOST_CODE, older / "host_side/motion_hosts/cascadeur")
    machine.write(
        older / "host_side/motion_hosts/cascadeur/dropped_since.py", "# gone in the next version"
    )
    machine.run("install-host", "--source", older, "--apply")
    shutil.rmtree(older)
    simulator = machine.studio.cascadeur(*SMALL, "--user-dir", machine.settings.parent)

    report = machine.run("doctor", "cascadeur")
    assert codes(report) == {"HOOK_OUTDATED", "INCOMPATIBLE_HOST"}
    assert all("install-host cascadeur --apply" in d["next_step"] for d in report["diagnostics"])
    assert machine.run("install-host", "cascadeur", "--apply")["replaces_old_code"] is True
    assert codes(machine.run("doctor", "cascadeur")) == {"INCOMPATIBLE_HOST"}
    simulator.kill()
    machine.studio.cascadeur(*SMALL, "--user-dir", machine.settings.parent)
    assert machine.run("doctor", "cascadeur")["status"] == "STATIC_CHECK_ONLY"


def test_a_cavalry_script_from_another_installation_is_named_and_renewed(machine):
    elsewhere = str(machine.user / "earlier home")
    machine.run("install-host", "cavalry", "--apply", MOTION_BROKER_HOME=elsewhere)
    assert "HOOK_OUTDATED" in codes(machine.run("doctor", "cavalry"))
    assert machine.run("install-host", "cavalry", "--apply")["replaces_old_code"] is True
    assert machine.run("doctor", "cavalry")["cavalry_script"]["status"] == "MANAGED_HOOK_MATCH"


def test_the_chat_tool_changes_nothing_without_its_own_preview(machine):
    broker, before = machine.studio.broker(), machine.files()
    tool = "install_cascadeur_hook"
    preview = broker.ok(tool).data
    assert preview["status"] == "WOULD_INSTALL"
    assert broker.call(tool, confirm="yes").error["code"] == "PREVIEW_REQUIRED"
    assert machine.files() == before
    assert broker.ok(tool, confirm=preview["confirm"]).data["status"] == "INSTALLED"

    simulator = machine.studio.cascadeur(*SMALL, "--user-dir", machine.settings.parent)
    assert broker.ok("set_current_frame", frame=5).data["current_frame"] == 5
    simulator.kill()

    confirm = broker.ok(tool, remove=True).data["confirm"]
    assert broker.ok(tool, remove=True, confirm=confirm).data["status"] == "REMOVED"
    assert machine.files() == before


def test_a_simulating_server_leaves_the_real_settings_alone(machine):
    broker = machine.studio.broker("--simulate", "--app", "cascadeur")
    assert broker.call("install_cascadeur_hook").error["code"] == "SIMULATED"
    broker.close()
