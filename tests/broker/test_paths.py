"""The path policy's rules, on both kinds of system. Each app's tests try it through the tools."""

import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from motion_broker.base.errors import Refusal
from motion_broker.base.paths import COMMAND_LINE
from motion_cascadeur.file_arguments import PATHS as CASCADEUR
from motion_cavalry.arguments import PATHS as CAVALRY

WINDOWS, POSIX = PureWindowsPath, PurePosixPath
BOTH_APPS = pytest.mark.parametrize("policy", [CAVALRY, CASCADEUR], ids=["cavalry", "cascadeur"])


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this account may not make links")
    if not path.is_symlink():
        pytest.skip("this system makes no links")
    return path


@pytest.mark.parametrize(
    ("system", "text", "meant"),
    [
        (WINDOWS, r' "C:\Zoë\My shots\console v1.2.CASC" ', "C:/Zoë/My shots/console v1.2.CASC"),
        (WINDOWS, "file:///C:/My%20shots/%D1%8F.cv", "C:/My shots/я.cv"),
        (WINDOWS, "file:///c%3A/a.cv", "c:/a.cv"),
        (WINDOWS, r"FILE://C:\shots\a.cv", "C:/shots/a.cv"),
        (WINDOWS, f"D:/ draft/{'я' * 200}.cv", f"D:/ draft/{'я' * 200}.cv"),
        (POSIX, "'/work/Jo's shots/a.cv'", "/work/Jo's shots/a.cv"),
        (POSIX, '"file://localhost/work/take #2?.cv"', "/work/take #2?.cv"),
        (POSIX, "file:/work/100%25.cv", "/work/100%.cv"),
        (POSIX, "/work/aux/12:30/a%20b.cv", "/work/aux/12:30/a%20b.cv"),
    ],
    ids=ascii,
)
def test_every_spelling_is_taken_everywhere(system, text, meant):
    for policy in (CAVALRY, CASCADEUR, COMMAND_LINE):
        assert policy.spell_out("path", text, system).as_posix() == meant


@pytest.mark.parametrize(
    ("system", "text", "cause"),
    [
        (WINDOWS, r"C:\shots\b.txt:a.casc", "Windows"),
        (WINDOWS, r"C:\shots\NUL.casc", "Windows"),
        (WINDOWS, r"C:\shots\conin$ .casc", "Windows"),
        (WINDOWS, r"C:\com1\a.casc", "Windows"),
        (WINDOWS, r"C:\shots.\a.casc", "Windows"),
        (WINDOWS, r"\\.\pipe\a.casc", "device"),
        (WINDOWS, "C:\\shots\new.casc", "backslash"),
        (POSIX, "C:/shots/a.casc", "absolute"),
        (POSIX, "file:///C:/shots/a.casc", "absolute"),
        (POSIX, "file://server/share/a.casc", "mounted"),
        (POSIX, "file:///a%00.casc", "control"),
        (POSIX, "file:///a%FF.casc", "UTF-8"),
        (POSIX, "https://example.invalid/a.casc", "URL"),
    ],
)
def test_a_badly_spelled_path_is_refused_everywhere_with_its_cause(system, text, cause):
    for policy in (CAVALRY, CASCADEUR, COMMAND_LINE):
        with pytest.raises(Refusal, match=f"INVALID_PARAMS: `path`.*{cause}"):
            policy.spell_out("path", text, system)


@BOTH_APPS
@pytest.mark.parametrize("text", [r"shots\a.casc", "C:a.casc", r"\shots\a.casc", '""'])
def test_a_tool_takes_no_relative_path(policy, text):
    with pytest.raises(Refusal, match="absolute"):
        policy.spell_out("path", text, WINDOWS)


@pytest.mark.parametrize(
    ("text", "meant", "cause"),
    [
        (r"\\server\share\a.cv", "//server/share/a.cv", "network"),
        ("file://server/share/a.cv", "//server/share/a.cv", "network"),
        (r"\\?\C:\a.cv", "//?/C:/a.cv", "network"),
        (r"C:\shots\..\a.cv", "C:/shots/../a.cv", r"\.\."),
        ("C:/" + "a/" * 120 + "a.cv", "C:/" + "a/" * 120 + "a.cv", "240"),
    ],
)
def test_only_cascadeur_refuses_shares_dot_dot_and_long_paths(text, meant, cause):
    assert CAVALRY.spell_out("path", text, WINDOWS).as_posix() == meant
    with pytest.raises(Refusal, match=cause):
        CASCADEUR.spell_out("path", text, WINDOWS)


def test_cascadeur_writes_no_name_that_windows_would_refuse(tmp_path):
    with pytest.raises(Refusal, match="Windows"):
        CASCADEUR.output_file("path", f"{tmp_path}/aux.casc")


def test_cascadeur_writes_into_a_linked_folder_but_not_through_a_linked_file(tmp_path):
    folder = link(tmp_path / "linked", tmp_path)
    assert CASCADEUR.output_file("path", str(folder / "a.casc")).parent == folder
    dangling = link(tmp_path / "b.casc", tmp_path / "gone.casc")
    with pytest.raises(Refusal, match="is a link"):
        CASCADEUR.output_file("path", str(dangling))


@BOTH_APPS
def test_no_link_leads_a_write_into_our_home(policy, tmp_path):
    (mailbox := tmp_path / "home/mailbox").mkdir(parents=True)
    through_folder = link(tmp_path / "box", mailbox) / "new/a.cv"
    for path in (through_folder, link(tmp_path / "a.cv", mailbox / "a.cv")):
        with pytest.raises(Refusal, match=r"own folder|is a link"):
            policy.output_file("path", str(path), mailbox.parent)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows guesses any user's folder")
def test_the_folder_of_an_unknown_user_is_not_taken_for_a_relative_one():
    with pytest.raises(Refusal, match="no user's folder"):
        COMMAND_LINE.output_file("--config", "~no-such-user/mcp.json")


def test_an_empty_config_option_does_not_mean_the_usual_file(studio):
    refused = studio.run("setup", "cursor", "--config", "", "--apply")
    assert refused.returncode == 1 and list((studio.root / "user").iterdir()) == []
