"""The artist's work can be saved when the home folder's disk is full."""

import errno
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from bench.harness.studio import Studio

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and mounts")


def test_a_refusal_says_what_to_delete_and_that_the_artist_can_save(studio, tmp_path):
    studio.cavalry()
    broker = studio.broker("--app", "cavalry")
    broker.ok("cavalry_get_scene")
    psutil.Process(broker.process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    refused = broker.call("cavalry_save_scene", path=str(tmp_path / "a.cv"))
    assert refused.state == "not_started"
    assert str(studio.home / "previews") in refused.text and "Save As in the app" in refused.text


def save_with_a_full_home(root, app, *options):
    tools = {
        "cavalry": ("cavalry_execute_script", {"code": "1"}, "cavalry_save_scene", "a.cv"),
        "cascadeur": ("set_current_frame", {"frame": 1}, "cascadeur_save_scene", "a.casc"),
    }
    edit, arguments, save, name = tools[app]
    with Studio(root) as studio:
        getattr(studio, app)(*options)
        broker = studio.broker("--app", app)
        broker.ok(edit, **arguments)
        with pytest.raises(OSError, match=str(errno.ENOSPC)):
            (studio.home / "filler").write_bytes(bytes(16 << 20))
        assert broker.call(edit, **arguments).state == "not_started"
        broker.ok(save, path=str(root / name), request_id="once")
        assert broker.ok(save, path=str(root / name), request_id="once").data["replayed"]
        assert (root / name).stat().st_size > 0


@pytest.mark.slow
@pytest.mark.parametrize("app", ["cavalry", "cavalry --no-resident", "cascadeur"])
def test_a_scene_is_saved_to_another_disk(tmp_path, app):
    """The small disk is mounted for a child process alone."""
    (tmp_path / "home").mkdir()
    mount = 'mount -t tmpfs -o size=8m,mode=700 none "$0" && exec "$@"'
    on_small_disk = ["unshare", "-Urm", "sh", "-c", mount, tmp_path / "home"]
    if subprocess.run([*on_small_disk, "true"], capture_output=True).returncode:
        pytest.skip("this system does not let a user mount a disk")
    scenario = [sys.executable, "-m", "tests.broker.test_full_home", tmp_path, *app.split()]
    subprocess.run([*on_small_disk, *scenario], check=True, cwd=Path(__file__).parents[2])


if __name__ == "__main__":
    save_with_a_full_home(Path(sys.argv[1]), *sys.argv[2:])
