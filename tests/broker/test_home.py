"""The mailbox runs scripts, so only its owner may reach it."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has ACLs")
NOBODY = 65534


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


@pytest.mark.skipif(sys.platform != "win32", reason="ACLs are Windows's")
def test_the_acl_names_the_owner_alone(studio):
    import win32api
    import win32security

    def allowed(path):
        security = win32security.GetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION)
        acl = security.GetSecurityDescriptorDacl()
        return {str(acl.GetAce(index)[2]) for index in range(acl.GetAceCount())}

    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    me = str(win32security.GetTokenInformation(token, win32security.TokenUser)[0])
    studio.home.mkdir()
    assert allowed(studio.home) != {me}
    assert use(studio).returncode == 0
    assert allowed(studio.home) == {me}
