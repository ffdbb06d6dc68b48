"""Playing a scene, and leaving the artist's own playback alone."""

import pytest

from bench.harness.studio import until

BOUNDS = ("first_frame", "last_frame", "first_visible_frame", "last_visible_frame")


def bounds(shot):
    tab = shot.tab
    return [tab[name] for name in BOUNDS]


def ended(shot):
    until(lambda: shot.ok("get_current_frame")["playback"] in ("stopped", "failed", "cancelled"))
    return shot.ok("stop_animation")


@pytest.fixture
def playing(cascadeur):
    """A tab that is playing for long enough to be interrupted."""
    shot = cascadeur.shot(frames=3000, characters=0)
    shot.ok("play_animation", start_frame=10, end_frame=2990)
    until(lambda: shot.tab["playing"] and shot.tab["frame"] > 12)
    return shot


@pytest.mark.parametrize("playhead", ["immediate", "deferred", "session_only"])
def test_a_background_tab_plays_once_and_all_is_put_back(cascadeur, playhead):
    cascadeur.switch("playhead", playhead)
    cascadeur.switch("bounds", "0-100")
    shot, front = cascadeur.shot(frames=131, characters=0), cascadeur.shot(characters=0)
    shot.mark()
    assert shot.ok("play_animation", start_frame=110, end_frame=125)["status"] == "checking"
    run = ended(shot)
    assert (run["status"], run["stop_verified"], run["native_play_calls"]) == ("stopped", True, 2)
    frames = [sample["frame"] for sample in run["samples"]]
    assert frames[0] == 110 and len(frames) > 1 and all(110 <= frame <= 125 for frame in frames)
    assert bounds(shot) == [0, 100, 0, 100] and run["boundary"]["restored"]
    assert front.tab["active"] and not shot.tab["playing"] and shot.changes() == {}


def test_writes_wait_for_playback_on_every_tab_and_reads_do_not(cascadeur, playing):
    edit = {"object": "Cube", "frame": 0, "position": [1, 2, 3]}
    assert playing.scene_id in playing.refused("PLAYBACK_ACTIVE", "set_transform", **edit)
    elsewhere = cascadeur.broker.call("set_transform", scene="shot01.casc", **edit)
    assert elsewhere.error["code"] == "PLAYBACK_ACTIVE"
    path = cascadeur.artist("sim.tabs()")[0]["path"]
    assert cascadeur.broker.call("open_scene", path=path).error["code"] == "PLAYBACK_ACTIVE"
    playing.ok("get_transform", object="Cube")
    run = playing.ok("stop_animation")
    assert (run["status"], run["continuous_playback_observed"]) == ("stopped", False)
    assert not playing.tab["playing"] and bounds(playing) == [0, 2999, 0, 2999]
    playing.ok("set_transform", **edit)


def test_the_artists_pause_is_not_toggled_back_into_play(cascadeur, playing):
    cascadeur.artist("sim.play(False)")
    assert playing.ok("stop_animation")["status"] in ("cancelled", "stopped")
    assert not playing.tab["playing"] and bounds(playing) == [0, 2999, 0, 2999]


def test_when_the_artist_switches_tabs_the_run_ends_without_a_toggle(cascadeur, playing):
    other = cascadeur.shot(characters=0)
    run = ended(playing)
    assert (run["status"], run["native_play_calls"]) == ("cancelled", 1)
    assert other.tab["active"] and not other.tab["playing"]
    assert bounds(playing) == [0, 2999, 0, 2999]


def test_closing_the_playing_tab_frees_the_others(cascadeur, playing):
    playing.artist("close_tab")
    other = cascadeur.shot(characters=0)
    other.ok("play_animation", start_frame=0, end_frame=5)
    assert ended(other)["status"] == "stopped"


def test_the_artists_own_playback_is_left_alone(cascadeur):
    shot = cascadeur.shot(frames=3000, characters=0)
    cascadeur.artist("sim.play()")
    shot.refused("NO_OWNED_PLAYBACK", "stop_animation")
    shot.ok("play_animation", start_frame=0, end_frame=10)
    run = ended(shot)
    assert (run["status"], run["native_play_calls"]) == ("failed", 0)
    assert shot.tab["playing"]


def test_a_tab_that_will_not_stay_in_front_is_reported(cascadeur, shot):
    front = cascadeur.shot(characters=0)
    cascadeur.switch("tab_switch", "reverts")
    shot.ok("play_animation", start_frame=5, end_frame=30)
    run = ended(shot)
    assert run["status"] == "cancelled" and "Select this one" in run["error"]
    assert bounds(shot) == [0, 30, 0, 30] and not front.tab["playing"]


def test_the_app_can_quit_while_it_plays(own_cascadeur):
    cascadeur = own_cascadeur()
    shot = cascadeur.shot(frames=3000, characters=0)
    shot.ok("play_animation", start_frame=0, end_frame=2999)
    until(lambda: shot.tab["playing"])
    cascadeur.simulator.process.stdin.close()
    assert cascadeur.simulator.process.wait(60) == 0


def test_a_bad_range_is_refused(shot):
    shot.refused("INVALID_PARAMS", "play_animation", start_frame=5, end_frame=5)
    shot.refused("FRAME_OUT_OF_RANGE", "play_animation", start_frame=5, end_frame=31)
