"""FBX and GLB files, which the app imports, and which must never cost the open scene."""

import json
import struct

import pytest

from tests.cascadeur.animator import Animator, op, pose
from tests.cascadeur.motion_measures import Motion
from tests.sampling import sampled


def exported(cascadeur, path, **content):
    """The file of a wave and a fist. Gives its motion and its fingers."""
    actor = Animator(cascadeur.shot(frames=21, **content))
    actor.edit(pose(10, right_hand={"by": [0, 25, 0]}, hands={"left": 1}))
    actor.shot.ok(f"export_{path.suffix[1:]}", output_path=str(path))
    return Motion(cascadeur), actor.fingers(10)


def glb(path, interpolation="LINEAR", name="Sword"):
    """A prop, in metres, that rises by one in a second."""
    blob = struct.pack("<8f", 0, 1, 0, 0, 0.5, 0, 1, 0.5)
    sampler = {"input": 0, "output": 1, "interpolation": interpolation}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    gltf = {
        "nodes": [{"name": name, "mesh": 0}],
        "bufferViews": [{"byteOffset": 0}, {"byteOffset": 8}],
        "accessors": [
            {"bufferView": view, "count": 2, "type": kind}
            for view, kind in enumerate(("SCALAR", "VEC3"))
        ],
        "animations": [{"samplers": [sampler], "channels": [channel]}],
    }
    text = json.dumps(gltf).encode()
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", 32, b"BIN\0") + blob
    )
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return str(path)


def tabs(cascadeur):
    return [(tab["name"], tab["active"]) for tab in cascadeur.artist("sim.tabs()")]


@pytest.mark.parametrize(
    ("name", "rig"),
    sampled([("a.fbx", "quinn"), ("a.glb", "cascy"), ("a.fbx", "mixamo")], [("a.fbx", "quinn")]),
)
def test_a_files_motion_goes_onto_the_character_as_one_edit(cascadeur, tmp_path, name, rig):
    wave, fingers = exported(cascadeur, tmp_path / name, rig=rig)
    cascadeur.switch("fresh_tab_edit", "crash")
    actor = Animator(shot := cascadeur.shot(rig=rig))
    shot.mark()
    before = tabs(cascadeur)
    assert shot.ok("cascadeur_import", path=str(tmp_path / name))["end"] == 20
    assert Motion(cascadeur).distance_to(wave) < 0.05 and tabs(cascadeur) == before
    for finger, segment in actor.fingers(10)["left"].items():
        assert segment == pytest.approx(fingers["left"][finger], abs=1e-3)
    assert "Cube" not in shot.changes()["objects"] and "objects" not in shot.changes()["structure"]
    shot.ok("undo_edit")
    assert shot.changes() == {}


@pytest.mark.slow
def test_an_imported_motion_keeps_its_duration_and_its_fingers_lose_keys_too(cascadeur, tmp_path):
    exported(cascadeur, tmp_path / "a.fbx")
    actor = Animator(shot := cascadeur.shot(fps=60.0))
    assert shot.ok("cascadeur_import", path=str(tmp_path / "a.fbx"))["end"] == 40
    assert len(shot.keys("Fingers_L")) == 41
    actor.edit(op("clean", reduce_cm=0.5))
    assert 3 <= len(shot.keys("Fingers_L")) < 12


def test_a_file_that_does_not_fit_leaves_the_scene_and_the_tabs(cascadeur, tmp_path):
    exported(cascadeur, path := tmp_path / "other.fbx", rig="mixamo")
    shot, text = cascadeur.shot(), path.read_text()
    before = tabs(cascadeur)

    def refused(code, path):
        message = shot.refused(code, "cascadeur_import", path=str(path))
        assert tabs(cascadeur) == before
        return message

    message = refused("IMPORT_JOINTS_MISMATCH", path)
    assert "calf_l" in message and "mixamorig:Hips" in message
    cascadeur.switch("import", "stops_half_way")
    assert "Import: failed" in refused("IMPORT_FAILED", path)
    path.write_text(text[: len(text) // 2])
    assert "cut short" in refused("IMPORT_DAMAGED", path)
    path.write_text(text.replace('"Mesh"', '"BlendShapeChannel"'))
    assert "blend shapes" in refused("IMPORT_FAILED", path)
    assert "CUBICSPLINE" in refused("IMPORT_FAILED", glb(tmp_path / "a.glb", "CUBICSPLINE"))
    assert "into" in shot.refused(
        "INVALID_PARAMS", "cascadeur_import", path=str(path), into="scene"
    )


@pytest.mark.slow
def test_a_model_gets_a_tab_of_its_own(cascadeur, tmp_path):
    source = cascadeur.shot(frames=1, characters=0)
    source.ok("export_fbx", output_path=str(path := tmp_path / "props.fbx"))
    shot = cascadeur.shot()
    shot.mark()
    reply = shot.ok("cascadeur_import", path=str(path))
    assert reply["into"] == "new_tab" and "Cube" in reply["objects"]
    assert shot.changes() == {} and shot.tab["active"]
    assert shot.ok("get_scene_info", scene_id=reply["new_scene_id"])["object_count"] == 6


def test_a_glb_adds_its_objects_beside_their_namesakes(cascadeur, tmp_path):
    shot = cascadeur.shot()
    shot.mark()
    before = tabs(cascadeur)
    reply = shot.ok("cascadeur_import", path=glb(tmp_path / "cone.glb", name="Cone"))
    assert (reply["into"], reply["objects"]) == ("scene", ["Cone_2"]) and tabs(cascadeur) == before
    assert shot.artist("value", "Cone_2", 15) == pytest.approx([0, 50, 50])
    assert "objects" not in shot.changes()
    assert "imported objects" in shot.refused("UNDO_EXPIRED", "undo_edit")


@pytest.mark.slow
def test_added_objects_are_credited_to_the_agent_that_imported_them(shot, tmp_path):
    for agent in ("ann", "bob"):
        shot.ok("get_changes", agent=agent)
    shot.artist("rename", "Cube", "Crate")
    shot.ok("cascadeur_import", path=glb(tmp_path / "sword.glb"), agent="ann")
    own, others = (shot.ok("get_changes", agent=agent)["changes"] for agent in ("ann", "bob"))
    assert {each["by"] for each in own} == {"artist"} and "Sword" not in str(own)
    assert {each["by"] for each in others if "Sword" in str(each)} == {"ann"}


@pytest.mark.slow
def test_the_simulated_importers_have_the_apps_quirks(cascadeur, tmp_path):
    wave, _ = exported(cascadeur, tmp_path / "wave.fbx")
    exported(cascadeur, tmp_path / "other.fbx", rig="ue")
    shot, cone = cascadeur.shot(frames=11), glb(tmp_path / "cone.glb", name="Cone")
    cascadeur.artist(f"""
view = app.current_scene()
loader = app.get_tools_manager().get_tool("FbxSceneLoader").get_fbx_loader(view)
assert loader.get_takes({str(tmp_path / "wave.fbx")!r}) == ["wave"]
loader.import_animation({str(tmp_path / "other.fbx")!r})
assert sim.log()[-1] == "Error: Import animation: failed" and not sim.history()
loader.import_animation({str(tmp_path / "wave.fbx")!r})
assert len(sim.history()) == 1
options = csc.glb.ImportOptions()
options.include_objects = options.is_update_mode = True
""")
    assert Motion(cascadeur).distance_to(wave) < 0.73
    shot.mark()
    cascadeur.artist(f"csc.glb.process_import(view.domain_scene(), {cone!r}, options)")
    assert list(shot.changes()["objects"]) == ["Cone"]
    cascadeur.artist("options.is_update_mode = False")
    cascadeur.artist(f"csc.glb.process_import(view.domain_scene(), {cone!r}, options)")
    assert [own["name"] for own in shot.artist("dump")["objects"].values()] == ["Cone"]
