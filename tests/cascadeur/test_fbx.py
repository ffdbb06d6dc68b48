"""`export_fbx` of a range, one character, animation alone and named clips."""

import base64
import re
import struct

import pytest

from motion_hosts.cascadeur.fbx_contents import contents_of

TICKS_PER_FRAME = 46_186_158_000 / 30
SELECTION = """
scene = app.current_scene().domain_scene()
frames = scene.get_layers_selector().selection().frames_interval()
[sorted(map(repr, map(type, scene.selector().selected().ids))), frames.first, frames.last]
"""


def models(path):
    return dict(re.findall(r'"Model::(.*?)", "(\w+)"', path.read_text(errors="replace")))


def span(path):
    ticks = re.search(rb"LocalTime: (\d+),(\d+)", path.read_bytes()).groups()
    return [round(int(each) / TICKS_PER_FRAME) for each in ticks]


@pytest.mark.parametrize(("time", "expected"), [("from_zero", [0, 12]), ("scene", [8, 20])])
def test_a_range_has_just_its_frames(cascadeur, shot, tmp_path, time, expected):
    cascadeur.switch("export_time", time)
    path, options = tmp_path / "a.fbx", {"start_frame": 8, "end_frame": 20}
    told = shot.ok("export_fbx", output_path=str(path), options=options, up_axis="Z")
    assert span(path) == expected and told["range_checked"] and "selection" in told["history"]
    assert '"UpAxis", "int", "Integer", "",2' in path.read_text()
    samples = re.search(r'Model::Cube".*?Samples: "(.*?)"', path.read_text(), re.S)[1]
    first = struct.unpack_from("<3f", base64.b64decode(samples))
    assert first == pytest.approx(shot.artist("value", "Cube", 8, "local_position"))


@pytest.mark.parametrize("has_selection", [True, False])
def test_one_character_goes_alone_and_the_selection_comes_back(cascadeur, tmp_path, has_selection):
    shot, path = cascadeur.shot(characters=2), tmp_path / "a.fbx"
    if has_selection:
        shot.artist("select", "Cube", tool_object=True)
        shot.artist("select_frames", ["Cube"], 3, 4)
    before = shot.ok("cascadeur_get_scene"), cascadeur.artist(SELECTION)
    second = before[0]["characters"][1]["character_id"]
    shot.ok("export_fbx", output_path=str(path), character_id=second, options={"end_frame": 9})
    assert all(name.startswith("character1:") for name in models(path))
    assert "character1:pelvis" in models(path) and span(path) == [0, 9]
    assert shot.ok("cascadeur_get_scene")["selection"] == before[0]["selection"]
    assert cascadeur.artist(SELECTION) == before[1]


def test_animation_alone_has_no_mesh_and_a_still_has_one_frame(shot, tmp_path):
    moving, still = tmp_path / "a.fbx", tmp_path / "b.fbx"
    shot.ok("export_fbx", output_path=str(moving), options={"include_skeleton": False})
    assert set(models(moving).values()) == {"LimbNode"} and span(moving) == [0, 30]
    shot.ok("export_fbx", output_path=str(still), options={"include_animation": False})
    assert "Mesh" in models(still).values() and span(still) == [0, 0]


def test_clips_are_written_all_or_none(shot, tmp_path):
    clips = [
        {"name": "idle", "start_frame": 0, "end_frame": 10},
        {"name": "wave", "start_frame": 10, "end_frame": 30},
    ]
    call = {"output_path": str(tmp_path / "hero.fbx"), "mode": "binary"}
    told = shot.ok("export_fbx", **call, clips=clips[1:])["clips"]
    shot.refused("EXPORT_CONFLICT", "export_fbx", **call, clips=clips)
    assert [file.name for file in tmp_path.iterdir()] == ["hero_wave.fbx"]
    clips[1]["expected_sha256"] = told[0]["sha256"]
    shot.ok("export_fbx", **call, clips=clips)
    found = {file.name: span(file) for file in tmp_path.iterdir()}
    assert found == {"hero_idle.fbx": [0, 10], "hero_wave.fbx": [0, 20]}


@pytest.mark.parametrize(
    ("fault", "code"), [("ignores_frames", "EXPORT_RANGE"), ("ignores_objects", "EXPORT_SCOPE")]
)
def test_a_file_with_more_than_was_asked_for_is_discarded(cascadeur, shot, tmp_path, fault, code):
    cascadeur.switch("export_selection", fault)
    call = {"character_id": shot.character_id, "options": {"end_frame": 9}}
    error = shot.call("export_fbx", output_path=str(tmp_path / "a.fbx"), **call).error
    assert (error["code"], error["execution_state"]) == (code, "rolled_back")
    assert not any(tmp_path.iterdir()) and shot.ok("cascadeur_get_scene")["selection"] == {}


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("EXPORT_RANGE", {"options": {"end_frame": 31}}),
        ("EXPORT_RANGE", {"clips": [{"name": "a", "start_frame": 5, "end_frame": 4}]}),
        ("INVALID_PARAMS", {"clips": [{"name": "../a", "start_frame": 0, "end_frame": 4}]}),
        (
            "INVALID_PARAMS",
            {"clips": [{"name": n, "start_frame": 0, "end_frame": 4} for n in "aA"]},
        ),
    ],
)
def test_bad_ranges_and_names_are_refused(shot, tmp_path, code, arguments):
    shot.refused(code, "export_fbx", output_path=str(tmp_path / "a.fbx"), **arguments)


def test_binary_records_are_read_as_the_format_has_them(tmp_path):
    name = b"hero:pelvis\0\x01Model"
    model = b"\x05ModelL" + struct.pack("<q", 7) + b"S" + struct.pack("<I", len(name)) + name
    take = b"\x09LocalTime" + struct.pack("<cqcq", b"L", 0, b"L", 2 * 46_186_158_000)
    (path := tmp_path / "a.fbx").write_bytes(b"Kaydara FBX Binary  \0" + model + take)
    assert contents_of(path) == ((0, 2), {"pelvis": 1})
