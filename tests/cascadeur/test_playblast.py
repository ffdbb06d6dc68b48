"""`cascadeur_playblast`, and a Cavalry graphic that follows it."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.sampling import sampled

PLAYBLAST = "cascadeur_playblast"
SMALL = {"size": [160, 90]}
RIGHT_SIDE, PROP = (0xE0, 0x7F, 0x3A), (0x62, 0xAD, 0x88)
FILMS = [
    (".png", "three_quarter", 0, "frames"),
    (".png", "front", 3, "frames"),
    (".gif", "front", 0, "frames"),
    (".gif", "artist", 0, "delays"),
]
REACH = {"op": "pose", "frame": 10, "roles": {"right_hand": {"at": [-45, 160, 15]}}}


def pixels(path):
    with Image.open(path) as picture:
        return np.array(picture.convert("RGB"), int)


def spots_of(picture, colour):
    """As rows of x and y."""
    return np.argwhere(np.abs(picture - colour).max(axis=2) < 24)[:, ::-1]


@pytest.mark.rigs("quinn")
def test_a_gif_is_drawn_while_minimised_and_leaves_the_artist_alone(cascadeur, shot, tmp_path):
    cascadeur.artist("sim.minimise(True)")
    before = shot.artist("dump"), shot.artist("history"), shot.tab
    told = shot.ok(PLAYBLAST, path=str(tmp_path / "a.gif"), end=29, **SMALL)
    assert (shot.artist("dump"), shot.artist("history"), shot.tab) == before
    assert [file.stat().st_size for file in tmp_path.iterdir()] == [told["bytes"]]
    with Image.open(told["path"]) as gif:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert (len(delays), sum(delays)) == (30, 1000) and "may_be_stale" not in told
    picture = pixels(told["path"])
    assert len(spots_of(picture, RIGHT_SIDE)) > 50 and len(spots_of(picture, PROP)) > 20


def test_a_sequence_replaces_files_only_when_asked_and_names_leftovers(shot, tmp_path):
    call = {"path": str(tmp_path / "a.png"), **SMALL}
    shot.ok(PLAYBLAST, **call, end=2)
    shot.refused("FILE_EXISTS", PLAYBLAST, **call, start=2, end=3)
    assert "1 older frames" in shot.ok(PLAYBLAST, **call, end=1, overwrite=True)["note"]
    assert sorted(file.name for file in tmp_path.iterdir()) == [f"a.0000{n}.png" for n in range(3)]


def test_a_blind_retry_replaces_its_own_output(cascadeur, shot, tmp_path):
    call = {"path": str(tmp_path / "a.png"), "end": 1, **SMALL}
    pending = cascadeur.broker.start(PLAYBLAST, scene_id=shot.scene_id, **call)
    before = pixels(pending.result().data["path"])
    cascadeur.broker.cancel(pending)
    shot.artist("edit", "Cube", 0, [0, 40, 0])
    assert (pixels(shot.ok(PLAYBLAST, **call)["path"]) != before).any()
    shot.refused("FILE_EXISTS", PLAYBLAST, **call)


def test_a_stale_frame_says_so_in_its_picture(shot, tmp_path):
    shot.artist("edit", "Cube", 30)
    shot.artist("undo")
    shot.ok(PLAYBLAST, path=str(tmp_path / "a.png"), end=1, size=[640, 360])
    corners = (pixels(tmp_path / f"a.0000{n}.png")[:30, :150] for n in range(2))
    assert [corner[..., 1].min() < 120 for corner in corners] == [False, True]


@pytest.mark.parametrize("camera", ["artist", "top"])
def test_the_viewport_lines_up_with_a_trajectory_and_is_put_back(shot, tmp_path, camera):
    view, before = {"camera": camera, "size": [640, 360], "start": 5, "end": 6}, shot.tab
    shot.ok(PLAYBLAST, path=str(tmp_path / "a.png"), source="viewport", **view)
    assert shot.tab == before and len(list(tmp_path.iterdir())) == 2
    [_, (x, y)] = shot.ok("cascadeur_get_motion", objects=["Cube"], **view)["motion"]["Cube"]
    marks = spots_of(pixels(tmp_path / "a.00006.png"), (0x6F, 0x9F, 0xD8)) - (320 + x, 180 - y)
    assert np.abs(marks[np.abs(marks).max(axis=1) < 14].mean(axis=0)).max() < 1.5


def test_too_much_is_refused_before_any_work(cascadeur, tmp_path):
    shot, path = cascadeur.shot(frames=500, characters=0), str(tmp_path / "a.gif")
    assert "476" in shot.refused("INVALID_PARAMS", PLAYBLAST, path=path, size=[4096, 4096])
    shot.refused("INVALID_PARAMS", PLAYBLAST, path=str(tmp_path / "a.mp4"))
    shot.refused("INVALID_PARAMS", "capture_viewport", objects=["Cube"] * 200_000)
    assert not any(tmp_path.iterdir())


def test_a_failure_to_draw_keeps_the_old_file(shot, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("motion_cascadeur.playblast_files._write_gif", full_disk)
    (path := tmp_path / "a.gif").write_text("old")
    error = shot.call(PLAYBLAST, path=str(path), overwrite=True, **SMALL).error
    assert (error["code"], error["execution_state"]) == ("RENDER_FAILED", "rolled_back")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@pytest.fixture(scope="module")
def both(shared_cascadeur):
    cavalry = shared_cascadeur.studio.cavalry()
    return cavalry, shared_cascadeur.studio.local_broker()


@pytest.mark.parametrize(
    ("suffix", "camera", "start", "timing"),
    sampled(FILMS, FILMS[:1]),
)
def test_a_cavalry_graphic_follows_the_hand(both, shot, tmp_path, suffix, camera, start, timing):
    broker, table, size = both[1], str(tmp_path / "hand.csv"), [480, 270]
    both[0].control("switch", name="gif_timing", value=timing)
    view = {"camera": camera, "size": size, "start": start, "end": 10}
    shot.ok("cascadeur_edit", ops=[REACH])
    film = shot.ok(PLAYBLAST, path=str(tmp_path / f"shot{suffix}"), **view)
    shot.ok("cascadeur_get_motion", roles=["right_hand"], path=table, **view)
    broker.ok("cavalry_new_scene", discard_unsaved=True)
    comp = {"resolution": size, "fps": film["fps"], "endFrame": film["end"]}
    broker.ok("cavalry_edit", ops=[{"op": "comp", "values": comp}])
    [footage] = broker.ok("cavalry_import", path=film["path"], sequence=suffix == ".png").data[
        "layers"
    ]
    ring = {"generator.radius": 16, "fill": "none", "stroke": "#ff00ff", "stroke.width": 3}
    columns = {"position.x": "right_hand.x", "position.y": "right_hand.y"}
    ops = [
        {"op": "set", "layer": footage, "values": {"timeOffset": start}},
        {"op": "create", "type": "ellipse", "name": "Ring", "values": ring},
        {"op": "key", "layer": "Ring", "file": table, "columns": columns},
    ]
    broker.ok("cavalry_edit", ops=ops)
    broker.ok("cavalry_render", path=str(tmp_path / "out.png"))
    centres = []
    for frame in range(start, 11):
        picture = pixels(tmp_path / f"out.{frame:05}.png")
        centres.append(centre := spots_of(picture, (255, 0, 255)).mean(axis=0))
        assert np.linalg.norm(spots_of(picture, RIGHT_SIDE) - centre, axis=1).min() < 1, frame
    assert np.linalg.norm(centres[-1] - centres[0]) > 30
    # Raised, the hand is the arm's top end, and not just any place on it.
    assert 0 < centre[1] - spots_of(picture, RIGHT_SIDE)[:, 1].min() < 25
