"""The paths that a tool may read or write."""

from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_cascadeur.paths import check_spelling, existing_file, new_file


@pytest.fixture
def home(tmp_path):
    home = Home({"MOTION_BROKER_HOME": str(tmp_path / "home")})
    home.prepare()
    return home


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this account may not make links")
    return path


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (PureWindowsPath(r"shots\a.casc"), "absolute"),
        (PureWindowsPath(r"C:a.casc"), "absolute"),
        (PureWindowsPath(r"\shots\a.casc"), "absolute"),
        (PureWindowsPath(r"\\server\share\a.casc"), "network"),
        (PureWindowsPath(r"\\?\C:\a.casc"), "network"),
        (PureWindowsPath(r"C:\shots\..\a.casc"), r"\.\."),
        (PureWindowsPath(r"C:\shots\b.txt:a.casc"), "Windows"),
        (PureWindowsPath(r"C:\shots\NUL.casc"), "Windows"),
        (PureWindowsPath(r"C:\com1\a.casc"), "Windows"),
        (PureWindowsPath(r"C:\shots.\a.casc"), "Windows"),
        (PureWindowsPath("C:\\shots\new.casc"), "backslash"),
        (PurePosixPath("C:/shots/a.casc"), "absolute"),
        (PurePosixPath("/shots/a.fbx"), "ends in .casc"),
        (PurePosixPath("/shots/.casc"), "ends in .casc"),
    ],
)
def test_a_badly_spelled_path_is_refused_with_its_cause(path, cause):
    with pytest.raises(Refusal, match=cause):
        check_spelling("destination", path, ".casc")


@pytest.mark.parametrize(
    "path",
    [
        PureWindowsPath(r"C:\Users\Zoë\My shots\console v1.2.CASC"),
        PureWindowsPath("D:/shots/a.casc"),
        PurePosixPath("/Volumes/work/aux/12:30/a.casc"),
    ],
)
def test_usual_paths_pass(path):
    check_spelling("destination", path, ".casc")


def test_a_path_may_be_quoted_or_start_at_the_home_folder(tmp_path, home, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    wanted = (tmp_path / "a.casc").as_posix()
    for text in (f' "{wanted}" ', "~/a.casc"):
        assert new_file("destination", text, ".casc", home) == wanted


def test_a_linked_folder_is_fine_but_a_linked_file_is_not(tmp_path, home):
    folder = link(tmp_path / "linked", tmp_path)
    assert Path(new_file("destination", str(folder / "a.casc"), ".casc", home)).parent == folder
    dangling = link(tmp_path / "b.casc", tmp_path / "gone.casc")
    with pytest.raises(Refusal, match="is a link"):
        new_file("destination", str(dangling), ".casc", home)


def test_nothing_is_written_into_the_brokers_folder(tmp_path, home):
    for folder in (home.root, home.mailbox, link(tmp_path / "box", home.mailbox)):
        with pytest.raises(Refusal, match="own folder"):
            new_file("destination", str(folder / "a.casc"), ".casc", home)


def test_the_disk_is_checked(tmp_path, home):
    (tmp_path / "taken.casc").touch()
    (tmp_path / "folder.casc").mkdir()
    causes = {"taken": "already exists", "folder": "is a folder", "no/a": "does not exist"}
    for name, cause in causes.items():
        with pytest.raises(Refusal, match=cause):
            new_file("destination", f"{tmp_path}/{name}.casc", ".casc", home)
    with pytest.raises(Refusal, match="names no file"):
        existing_file("path", f"{tmp_path}/absent.casc", ".casc")
