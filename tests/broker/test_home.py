"""The mailbox runs scripts, so only its owner may reach it."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has ACLs")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="ACLs are Windows's")
NOBODY = 65534
EVERYONE, SYSTEM, GUESTS = "S-1-1-0", "S-1-5-18", "S-1-5-32-546"

if sys.platform == "win32":
    import win32api
    import win32security


def use(studio, **environ):
    return studio.run("call", "list_hosts", **environ)


@posix_only
@pytest.mark.parametrize("existing_mode", [None, 0o777])
def test_the_home_is_closed_to_group_and_others(studio, existing_mode):
    if existing_mode is not None:
        studio.home.mkdir()
        studio.home.chmod(existing_mode)
    assert use(studio).returncode == 0
    assert stat.S_IMODE(studio.home.stat().st_mode) == 0o700


@posix_only
def test_a_cascadeur_that_starts_first_makes_it_private_too(studio):
    studio.cascadeur("--frames", 31)
    assert stat.S_IMODE(studio.home.stat().st_mode) == 0o700


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs a second user")
def test_another_user_can_neither_look_in_nor_pass_off_a_folder(studio):
    def can_list(folder):
        return subprocess.run(["ls", folder], user=NOBODY, capture_output=True).returncode == 0

    with tempfile.TemporaryDirectory() as public:
        os.chmod(public, 0o755)
        home = Path(public, "home")
        home.mkdir(0o755)
        assert can_list(home)
        use(studio, MOTION_BROKER_HOME=str(home))
        assert not can_list(home) and not can_list(home / "mailbox" / "results")

        os.chown(home, NOBODY, NOBODY)
        assert use(studio, MOTION_BROKER_HOME=str(home)).stderr.startswith("UNSAFE_PATH")


def descriptor(sddl):
    return win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(sddl, 1)


def allowed(path):
    security = win32security.GetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION)
    acl = security.GetSecurityDescriptorDacl()
    sids = (acl.GetAce(index)[2] for index in range(acl.GetAceCount()))
    return set(map(win32security.ConvertSidToStringSid, sids))


@pytest.fixture
def me():
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return win32security.ConvertSidToStringSid(user)


@pytest.fixture
def open_home(studio, me):
    """A home that everyone may write to, with a file in it."""
    studio.home.mkdir()
    wide_open = descriptor(f"D:(A;OICI;FA;;;{me})(A;OICI;FA;;;{EVERYONE})")
    win32security.SetFileSecurity(
        str(studio.home), win32security.DACL_SECURITY_INFORMATION, wide_open
    )
    (studio.home / "earlier").touch()
    assert EVERYONE in allowed(studio.home) & allowed(studio.home / "earlier")
    return studio.home


@windows_only
def test_the_acl_names_only_the_owner_and_the_system(studio, open_home, me):
    assert use(studio).returncode == 0
    assert allowed(open_home) == {me, SYSTEM}


@windows_only
def test_files_old_and_new_inherit_the_acl(studio, open_home, me):
    assert use(studio).returncode == 0
    assert allowed(open_home / "earlier") == allowed(open_home / "ledger.sqlite3") == {me, SYSTEM}


@windows_only
def test_an_acl_that_is_right_is_not_set_again(studio, open_home, monkeypatch):
    Home(studio.environ).prepare()
    monkeypatch.setattr(win32security, "SetNamedSecurityInfo", lambda *_: pytest.fail("set again"))
    Home(studio.environ).prepare()


@windows_only
@pytest.mark.parametrize(
    ("found", "is_set"),
    [
        ("D:PAI(A;OICI;FA;;;SY)(A;OICI;FA;;;{me})", False),
        ("D:AI(A;OICI;FA;;;SY)(A;OICI;FA;;;{me})", True),
        ("D:PAI(A;;FA;;;SY)(A;;FA;;;{me})", True),
        ("D:PAI(A;OICI;FA;;;SY)(A;OICI;FA;;;{me})(A;OICI;FR;;;WD)", True),
        ("", True),
    ],
)
def test_any_other_acl_is_replaced(studio, me, monkeypatch, found, is_set):
    """With the system's answer supplied, since Wine cannot store these lists."""
    calls, current = [], descriptor(f"O:{me}{found.format(me=me)}")
    monkeypatch.setattr(win32security, "GetNamedSecurityInfo", lambda *_: current)
    monkeypatch.setattr(win32security, "SetNamedSecurityInfo", lambda *call: calls.append(call))
    Home(studio.environ).prepare()
    assert bool(calls) == is_set


@windows_only
@pytest.mark.parametrize("owner", [GUESTS, EVERYONE])
def test_a_folder_with_another_owner_is_refused(studio, monkeypatch, owner):
    """With the system's answer supplied, since giving a folder away takes a privilege."""
    monkeypatch.setattr(win32security, "GetNamedSecurityInfo", lambda *_: descriptor(f"O:{owner}"))
    with pytest.raises(Refusal, match="UNSAFE_PATH"):
        Home(studio.environ).prepare()
    assert list(studio.home.iterdir()) == []
