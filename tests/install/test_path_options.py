"""Paths as people give them, through the command line's options."""

from pathlib import Path

import pytest

SPELLINGS = pytest.mark.parametrize(
    "spell",
    [
        lambda path, _: path.as_uri(),
        lambda path, _: f'"{path}"',
        lambda path, user: f"'~/{path.relative_to(user)}'",
    ],
    ids=["url", "quoted", "tilde"],
)


@SPELLINGS
def test_a_config_goes_where_it_is_meant_and_only_apply_makes_its_folders(machine, spell):
    path, before = machine.user / "мой проект/.cursor/mcp.json", set(machine.studio.root.rglob("*"))
    command = ("setup", "cursor", "--config", spell(path, machine.user))
    assert machine.run(*command)["path"] == str(path)
    assert set(machine.studio.root.rglob("*")) == before
    machine.run(*command, "--apply")
    assert set(machine.studio.root.rglob("*")) - before == {path, *path.parents[:2]}


@SPELLINGS
def test_the_apps_folders_take_every_spelling(machine, spell):
    machine.add_apps()
    for option, folder in {
        "--cavalry-scripts": machine.script.parent,
        "--cascadeur-user-dir": machine.settings.parent,
        "--cascadeur-home": machine.program,
    }.items():
        report = machine.run("install-host", option, spell(folder, machine.user))
        assert Path(report["path"]).is_relative_to(folder)


def test_outputs_get_their_folders(machine):
    folder = machine.user / "new folder"
    built = machine.command("bundle", "--out", (folder / "dist").as_uri()).stdout.strip()
    assert Path(built).parent == folder / "dist" and Path(built).is_file()
    machine.command("selfcheck", "cascadeur", "--out", "user/new folder/checks/report.json")
    assert (folder / "checks/report.json").is_file()


@pytest.mark.parametrize(
    ("command", "path", "cause"),
    [
        (["setup", "cursor", "--apply", "--config"], "user", "is a folder"),
        (["setup", "cursor", "--apply", "--config"], "new.json/", "is a folder"),
        (["setup", "cursor", "--apply", "--config"], "https://example.invalid/a.json", "URL"),
        (["selfcheck", "--out"], "new/", "is a folder"),
        (["selfcheck", "--out", "new/report.json", "--sample"], "user", "is a folder"),
        (["bundle", "--out"], "notes", "it is a file"),
        (["demo", "--out"], "notes/new", "it is a file"),
        (["install-host", "--apply", "--cavalry-scripts"], "notes", "it is a file"),
    ],
)
def test_a_wrong_path_is_refused_with_its_option_and_makes_nothing(machine, command, path, cause):
    machine.write(machine.studio.root / "notes", "")
    before = set(machine.studio.root.rglob("*"))
    ran = machine.command(*command, path)
    assert ran.returncode == 1
    assert all(part in ran.stdout + ran.stderr for part in ("INVALID_PARAMS", command[-1], cause))
    assert set(machine.studio.root.rglob("*")) == before
