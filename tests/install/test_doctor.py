"""`doctor`: each problem has its code and its next step."""

import hashlib
import os

import psutil
import pytest

from motion_cavalry.scripts import resident_build


def problems(report):
    assert all(problem["message"] and problem["next_step"] for problem in report["diagnostics"])
    return {problem["code"]: problem["severity"] for problem in report["diagnostics"]}


def test_with_nothing_running_both_apps_are_explained(machine):
    report = machine.run("doctor")
    assert report["status"] == "ACTION_REQUIRED"
    assert set(problems(report)) == {"NO_DESCRIPTOR", "HOOK_NOT_INSTALLED", "CAVALRY_NOT_RUNNING"}
    assert not machine.studio.home.exists()
    text = machine.command("doctor", "--format", "text").stdout
    assert text.count("Next: ") == 3 and "ACTION_REQUIRED" in text


def test_live_gives_route_latency_export_and_recovery_and_writes_nothing(machine):
    machine.studio.cascadeur("--frames", 31)
    static = machine.run("doctor")
    assert static["status"] == "STATIC_CHECK_ONLY"
    assert static["session"]["status"] == "DESCRIPTOR_VALID_NOT_CONNECTED"

    report = machine.run("doctor", "--live", "--timeout", 20)
    assert (report["status"], report["mode"]) == ("CONNECTED", "READ_ONLY_LIVE"), report
    assert report["hosts"][0]["route"] == "mailbox" and report["hosts"][0]["latency_ms"] > 0
    assert report["export"]["status"] == "AVAILABLE_NOT_VALIDATED"
    assert report["recovery"]["writes_blocked"] is False
    assert '"outcomes":[]' in machine.command("outcomes").stdout
    assert problems(machine.run("doctor", "--instance", "c02")).get("NO_DESCRIPTOR") == "error"


def test_a_licence_without_export_warns_and_a_scene_that_takes_no_edits_is_an_error(machine):
    simulator = machine.studio.cascadeur("--frames", 31, "--switch", "licence=free")
    scene = os.path.normcase(os.path.normpath(simulator.artist("sim.tabs()")[0]["path"]))
    record = hashlib.sha256(os.fsencode(scene)).hexdigest()[:32]
    machine.write(machine.studio.home / "recovery" / f"{record}.json", "damaged")
    report = machine.run("doctor", "--live", "--timeout", 20)
    assert problems(report) == {"EXPORT_UNAVAILABLE": "warning", "RECOVERY_FENCE_PRESENT": "error"}
    assert "accept_scene_state" in report["diagnostics"][1]["next_step"]


def test_an_app_that_is_here_but_closed_is_only_a_warning_beside_a_running_one(machine):
    machine.add_apps()
    machine.studio.cavalry("--no-resident")
    report = machine.run("doctor", "--live", "--timeout", 20)
    assert report["status"] == "CONNECTED_WITH_WARNINGS"
    assert {"SLOW_ROUTE", "HOOK_NOT_INSTALLED"} <= set(problems(report))
    assert report["hosts"][1]["route"] == "stallion"
    assert machine.run("doctor", "cascadeur", "--live")["status"] == "ACTION_REQUIRED"


def test_someone_who_has_one_app_is_not_told_to_start_the_other(machine):
    machine.write(machine.script.parents[1] / "preferences.json", "{}")
    assert problems(machine.run("doctor")) == {"CAVALRY_NOT_RUNNING": "error"}
    text = machine.command("doctor", "--format", "text").stdout
    about_cascadeur = [line for line in text.splitlines() if "cascadeur" in line.lower()]
    assert about_cascadeur == ["  Cascadeur was not found on this machine."]
    assert "cavalry_script" in text and "NO_DESCRIPTOR" not in text
    assert "NO_DESCRIPTOR" in machine.command("doctor", "cascadeur", "--format", "text").stdout


def test_an_open_window_with_old_code_is_named_though_the_installed_script_is_new(machine):
    machine.add_apps()
    machine.run("install-host", "cavalry", "--apply")
    source = machine.script.read_text(encoding="utf-8").replace(resident_build(), "older")
    machine.studio.cavalry("--script", machine.write(machine.user / "old.js", source))
    report = machine.run("doctor", "cavalry", "--live", "--timeout", 20)
    assert problems(report) == {"WINDOW_OUTDATED": "warning"}
    assert "another version" in report["diagnostics"][0]["next_step"]


def test_a_process_that_cannot_be_looked_up_does_not_hide_the_others(machine, monkeypatch):
    def name(process):
        if process.pid != os.getpid():
            raise OSError(22, "The parameter is incorrect")
        return "Cascadeur.exe"

    machine.add_apps()
    monkeypatch.setattr(psutil.Process, "name", name)
    report = machine.run("doctor", "cascadeur", "--live")
    assert "BRIDGE_NOT_DISCOVERED" in problems(report)


def test_a_frozen_app_is_a_timeout(machine):
    simulator = machine.studio.cascadeur("--frames", 31)
    assert machine.run("doctor", "--live", "--timeout", 20)["ok"]
    simulator.freeze()
    report = machine.run("doctor", "--live", "--timeout", 0.2)
    assert problems(report) == {"BRIDGE_TIMEOUT": "error"}
    assert report["hosts"][0]["state"] == "silent"


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["--timeout", "21"], "INVALID_TIMEOUT"),
        (["--timeout", "nan"], "INVALID_TIMEOUT"),
        (["--instance", "../x"], "INVALID_INSTANCE"),
        (["--cascadeur-home", "here"], "ABSOLUTE_PATH_REQUIRED"),
    ],
)
def test_a_bad_option_is_a_report_too(machine, options, status):
    report = machine.run("doctor", *options)
    assert (report["status"], problems(report)) == (status, {status: "error"})
