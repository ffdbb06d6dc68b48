"""After a crash, the reopened scene gets the agents' finished edits back."""

import os
import shutil

import pytest

from bench.harness.studio import until
from tests.cascadeur.actor import CURLED, OFFSET, UP, Actor
from tests.cascadeur.conftest import Shot

slow = pytest.mark.slow


class Desk:
    """A saved scene, in an app that can crash and be started again."""

    def __init__(self, own_cascadeur, folder, **content):
        self._start, self.folder = own_cascadeur, folder
        self.app = own_cascadeur()
        self.path = folder / "shot.casc"
        self.app.shot(**content).ok("cascadeur_save_scene", path=str(self.path))
        self.shot = Shot(self.app, self.path.name)

    def move(self, name, frame, x):
        return self.shot.ok("set_transform", object=name, frame=frame, position=[x, 0, 0])

    def x(self, name, frame):
        return self.shot.artist("value", name, frame)[0]

    def save_as_artist(self, path=None):
        self.path = path or self.path
        self.app.artist(f"app.current_scene().save({self.path.as_posix()!r})")
        self.shot.name = self.path.name

    def crash(self):
        self.app.simulator.kill()
        self.app.broker.close()
        self.app = self._start()
        self.app.broker.ok("ping_cascadeur")

    def reopen(self, path=None):
        self.shot = Shot(self.app, self.app.artist(f"sim.open_tab({str(path or self.path)!r})"))

    def status(self):
        return self.shot.ok("get_recovery_status")

    def recover(self):
        call = self.status()["lost_work"]["call"]
        return self.shot.ok(call["tool"], **call["arguments"])

    def journals(self):
        return [folder.name for folder in (self.app.studio.home / "journals").iterdir()]


@pytest.fixture
def desk(own_cascadeur, tmp_path):
    return Desk(own_cascadeur, tmp_path, characters=0)


def test_every_finished_edit_comes_back_also_after_a_second_crash(own_cascadeur, tmp_path):
    desk = Desk(own_cascadeur, tmp_path)
    actor = Actor(shot := desk.shot)
    actor.ok(OFFSET, frames=[20], offsets=UP)
    desk.save_as_artist()
    shot.artist("edit", "hand_MainPoint_r", 10, [0, 2, 0])  # Unsaved, and built on below.
    actor.ok(OFFSET, frames=[10, 15], offsets=UP)
    actor.ok("set_hand_pose_sequence", poses=[{"frame": 5, "hands": {"left": {"ring1": CURLED}}}])
    shot.ok("extend_timeline", last_frame=45)
    actor.ok(OFFSET, frames=[40], offsets={"pelvis": [0, -5, 0]})
    shot.ok("undo_edit", edit=desk.move("Cube", 0, 5)["request_id"])
    for x in range(70):  # More than one chapter holds.
        desk.move("Sphere", 30, x)
    shutil.copy(desk.path, saved := tmp_path / "saved.casc")
    wanted = tmp_path / "wanted.casc"
    desk.app.artist(
        "from motion_simulators.cascadeur.levers.lookup import find_tab\n"
        "from motion_simulators.cascadeur.model.storage import save\n"
        "tab = find_tab(None)\n"
        f"save(tab.document, dict(frame=0, bounds=vars(tab.bounds)), {str(wanted)!r})"
    )
    desk.app.artist("sim.crash_in_next_commit()")
    assert actor.call(OFFSET, frames=[0], offsets=UP).error["execution_state"] == "outcome_unknown"

    for edits in (76, 1):
        desk.crash()
        desk.reopen(wanted)
        desk.shot.mark()
        opened = desk.app.broker.ok("open_scene", path=str(desk.path), activate=True).data
        assert "get_recovery_status" in opened["note"]
        desk.shot = Shot(desk.app, opened["scene_name"])
        status = desk.status()
        assert status["lost_work"]["edits"] == edits
        assert status["recovery_snapshot_id"] in status["next_step"]
        assert desk.recover()["left_out"] == [] and desk.shot.changes() == {}
        assert desk.status()["lost_work"] is None
    assert desk.path.read_bytes() == saved.read_bytes() and len(desk.journals()) == 3
    desk.shot.ok("cascadeur_save_scene")
    assert desk.journals() == [desk.shot.scene_id]
    desk.app.artist("sim.close_tab()")
    until(lambda: not desk.journals())


@pytest.mark.parametrize("is_saved", [False, pytest.param(True, marks=slow)])
def test_newer_work_stays_and_the_rest_comes_back(desk, is_saved):
    earlier = desk.x("Cube", 0)
    desk.move("Cube", 0, 11), desk.move("Cube", 30, 22)
    desk.crash()
    # In one turn of the app, so before the host has had a look at the tab.
    desk.app.artist(f"sim.open_tab({str(desk.path)!r}), sim.edit('Cube', 0), sim.edit('Cube', 9)")
    if is_saved:
        desk.save_as_artist()
        desk.app.artist("sim.close_tab()")
        desk.reopen()
    desk.shot = Shot(desk.app, desk.path.name)
    desk.shot.mark()
    recovered = desk.recover()
    assert "Cube has been changed at frame 0" in recovered["left_out"][0]
    assert (desk.x("Cube", 0), desk.x("Cube", 30)) == (earlier + 1, 22)
    assert 9 in desk.shot.keys("Cube")
    desk.shot.ok("undo_edit")
    assert desk.shot.changes() == {}


@slow
def test_work_that_is_all_overlapped_is_refused(desk):
    desk.move("Cube", 0, 11)
    desk.crash(), desk.reopen()
    desk.shot.artist("edit", "Cube", 0)
    lost = desk.status()["lost_work"]
    assert lost["call"] is None
    restore = {"snapshot_id": lost["snapshot_id"]}
    desk.shot.refused("EXTERNAL_EDIT_DETECTED", "restore_pose_snapshot", **restore)


@slow
def test_the_work_follows_save_as_and_a_file_that_is_moved(desk):
    original = desk.path
    desk.move("Cube", 0, 11)
    desk.save_as_artist(desk.folder / "other.casc")
    desk.move("Cube", 30, 22)
    desk.crash(), desk.reopen(original)
    status = desk.status()
    [elsewhere] = status["lost_elsewhere"]
    assert (status["lost_work"], elsewhere["path"]) == (None, desk.path.as_posix())
    restore = {"snapshot_id": elsewhere["snapshot_id"]}
    desk.app.shot().refused("SNAPSHOT_SCENE_MISMATCH", "restore_pose_snapshot", **restore)
    assert desk.shot.ok("restore_pose_snapshot", **restore)["edits_recovered"] == 2
    assert (desk.x("Cube", 0), desk.x("Cube", 30)) == (11, 22)
    desk.reopen(desk.path.rename(desk.folder / "moved.casc"))
    assert (desk.recover()["edits_recovered"], desk.x("Cube", 30)) == (1, 22)


@slow
def test_an_untitled_scene_s_work_goes_into_one_with_the_same_objects(desk):
    desk.shot = desk.app.shot()
    desk.move("Cube", 0, 11)
    desk.shot.ok("extend_timeline", last_frame=40)
    desk.crash()
    desk.shot = desk.app.shot(props=False, characters=0)
    [elsewhere] = desk.status()["lost_elsewhere"]
    assert desk.status()["lost_work"] is None
    restore = {"snapshot_id": elsewhere["snapshot_id"]}
    assert "gone" in desk.shot.refused("EXTERNAL_EDIT_DETECTED", "restore_pose_snapshot", **restore)
    desk.shot = desk.app.shot()
    desk.recover()
    assert desk.x("Cube", 0) == 11


@slow
def test_one_call_brings_back_two_crashes_and_the_later_one_wins(desk):
    desk.move("Cube", 0, 11), desk.move("Cube", 30, 22)
    desk.crash(), desk.reopen()
    desk.move("Cube", 30, 33), desk.move("Sphere", 0, 44)
    desk.crash(), desk.reopen()
    assert desk.recover()["edits_recovered"] == 4
    assert [desk.x("Cube", 0), desk.x("Cube", 30), desk.x("Sphere", 0)] == [11, 33, 44]


@slow
def test_recovered_work_that_was_never_saved_is_offered_again(desk):
    desk.move("Cube", 0, 11)
    desk.crash(), desk.reopen(), desk.recover()
    desk.app.artist(f"app.get_data_source_manager().load_scene({desk.path.as_posix()!r})")
    desk.shot = Shot(desk.app, desk.path.name)
    assert desk.x("Cube", 0) != 11 and desk.recover() and desk.x("Cube", 0) == 11


@slow
def test_a_running_instance_s_work_is_not_offered_until_it_has_crashed(desk, own_cascadeur):
    desk.move("Cube", 0, 11)
    first, desk.app = desk.app, own_cascadeur("--instance", "c02")
    desk.app.artist(f"sim.open_tab({str(desk.path)!r})")
    ask = {"host": "cascadeur:c02", "scene": desk.path.name}
    assert desk.app.broker.ok("get_recovery_status", **ask).data["lost_work"] is None
    first.simulator.kill()
    call = desk.app.broker.ok("get_recovery_status", **ask).data["lost_work"]["call"]
    desk.app.broker.ok(call["tool"], **call["arguments"])
    assert desk.app.artist("sim.value('Cube', 0)")[0] == 11


@slow
def test_a_save_that_was_not_heard_or_was_cut_short_loses_nothing(desk):
    desk.app.artist("__import__('sys').motion_broker_pump._host.tabs.hears_saves = False")
    desk.app.artist("__import__('events').scene_saved_manager.unsubscribe_all()")
    desk.move("Cube", 0, 11)
    desk.save_as_artist()
    desk.move("Cube", 0, 22)
    desk.app.artist(f"sim.limit_disk({str(desk.folder)!r}, crash_in='shot.casc')")
    assert desk.shot.call("cascadeur_save_scene").is_error
    desk.crash(), desk.reopen()
    assert desk.x("Cube", 0) == 11
    assert (desk.recover()["edits_recovered"], desk.x("Cube", 0)) == (1, 22)


@slow
def test_damage_is_named_and_the_other_edits_come_back(desk):
    damaged = desk.move("Cube", 0, 11)["snapshot_id"].encode()
    desk.move("Sphere", 0, 22)
    folder = desk.app.studio.home / "journals" / desk.shot.scene_id
    desk.crash()
    [chapter] = folder.glob("*.chapter")
    chapter.write_bytes(chapter.read_bytes().replace(damaged, b"?" * 32))
    (other := folder.with_name("f" * 32)).mkdir()
    (other / "scene.json").write_text('{"format": "motion-broker.journal", "version": 99}')
    desk.reopen()
    assert desk.status()["unreadable_journals"] == [other.as_posix()]
    assert "damaged" in desk.recover()["left_out"][0] and desk.x("Sphere", 0) == 22


@slow
def test_journals_go_when_all_was_saved_when_they_are_old_and_when_the_app_quits(desk):
    desk.move("Cube", 0, 11)
    desk.save_as_artist()
    saved, desk.shot = desk.shot.scene_id, desk.app.shot()
    desk.move("Cube", 0, 22)
    for file in (desk.app.studio.home / "journals" / desk.shot.scene_id).iterdir():
        os.utime(file, (0, 0))
    desk.crash()
    until(lambda: desk.journals() == [saved])
    desk.reopen()
    assert desk.status()["lost_work"] is None and not desk.journals()
    desk.move("Cube", 0, 33)
    desk.app.simulator.process.stdin.close()
    until(lambda: not desk.journals())
