"""A character's fingers."""

from ..context import TabContext
from ..editing.key_plans import require_unshared
from ..editing.policy import protect_tracks
from ..editing.targets import Targets, declare_keys, frames_by_track, write_targets
from ..editing.transaction import Edit, edit_handler
from ..failures import Mismatch, Refusal
from ..frames import stored_frame
from ..recording.capture import beyond_tolerance, first_marked
from ..recording.subjects import character_subject
from ..registry import handler
from ..replies import Result, note_omitted, rounded, take_fitting
from ..rig.character import Character
from ..rig.hands import curl_axes_of, hands_of, segment_of
from ..rig.vectors import listed
from ..scene_objects import pose_matches
from ..staleness.marks import mark, stale_in_character
from ..watching.showing import show


@handler
def get_hand_pose(context: TabContext, character_id: str, frame: int) -> Result:
    character = context.tab.character(character_id)
    pose = _hand_pose(context, character, stored_frame(context.tab.scene, frame))
    fingers = [joint for own in hands_of(character).values() for joint in own.values()]
    show(context, fingers, [frame])
    pose |= mark(stale_in_character(context.tab, character, [frame], fingers))
    axes = {
        side: {segment: listed(axis) for segment, axis in own.items()}
        for side, own in curl_axes_of(character).items()
    }
    return pose | {"curl_axes": axes} | _bindings(character)


@edit_handler
def set_hand_pose_sequence(
    context: TabContext, character_id: str, poses: list[Result], interpolation: str | None = None
) -> Result:
    character = context.tab.character(character_id)
    targets: Targets = {
        entry["frame"]: {
            segment_of(character, side, segment): rotation
            for side, segments in entry["hands"].items()
            for segment, rotation in segments.items()
        }
        for entry in poses
    }
    stored_frame(context.tab.scene, max(targets))
    subject = character_subject(character)
    written = frames_by_track(subject, targets, "NO_FINGER_TRACK")
    about = {"character_id": character_id}
    edit = Edit(
        context,
        "Set fingers",
        [subject],
        targets,
        keyed=written,
        code="HAND_WRITE_FAILED",
        about=about,
    )
    protect_tracks(edit, "UNSAFE_FINGER_TRACK")
    edit.require_unprotected(written)
    for key, frames in written.items():
        if interpolation or not all(map(edit.tracks[key].stores_value_at, frames)):
            _require_finger_track(edit, character, key)
    declare_keys(edit, written, interpolation)

    def verify() -> None:
        _verify_fingers(targets)
        _verify_body(edit, character, targets)

    edit.commit(lambda model, updater: write_targets(edit, model, updater, targets), verify)
    result: Result = {
        **about,
        "snapshot_id": edit.snapshot_id,
        "transaction_count": 1,
        "mcp_calls_for_sequence_write": 1,
        "body_preserved": True,
    }
    for more in (_bindings(character), {}):
        solved = (_hand_pose(context, character, frame) | more for frame in targets)
        if len(shown := take_fitting(solved, context.room_in(result))) == len(targets):
            break
        note_omitted(result, "bindings", "get_hand_pose gives them.")
    else:
        note_omitted(result, "poses", f"Only the first {len(shown)}; get_hand_pose gives the rest.")
    return result | {"poses": shown}


def _require_finger_track(edit: Edit, character: Character, key: str) -> None:
    track = edit.tracks[key]
    require_unshared(edit, key, "UNSAFE_FINGER_TRACK")
    for point in character.points.values():
        if edit.subjects[0].track_of.get(point) == key:
            raise Refusal(
                "UNSAFE_FINGER_TRACK",
                f"Track {track.name} also holds {point.name}, so keying it would key the body. "
                "Give the fingers a track of their own in Cascadeur.",
            )


def _verify_fingers(targets: Targets) -> None:
    for frame, own in targets.items():
        for joint, rotation in own.items():
            actual = joint.read("local_rotation", frame)
            if not pose_matches({"rotation_wxyz": actual}, {"rotation_wxyz": rotation}):
                message = f"Cascadeur did not keep the rotation of {joint.name} at frame {frame}."
                raise Mismatch("FINGER_READBACK_MISMATCH", message)


def _verify_body(edit: Edit, character: Character, targets: Targets) -> None:
    [subject], [before], [after] = edit.subjects, edit.before, edit.after
    bent = set().union(*targets.values())
    finger_tracks = {subject.track_of[joint] for joint in bent}
    moved = beyond_tolerance(subject, before.values, after.at(before.frames))
    for attribute, columns in subject.attribute_columns():
        node = attribute.node
        hangs_from_one = node.key in character.joints and bent & {*character.ancestors(node)}
        if hangs_from_one or subject.track_of[node] in finger_tracks:
            moved[:, columns] = False
    if where := first_marked(subject, before.frames, moved):
        raise Mismatch("BODY_POINTS_CHANGED", f"The fingers also moved {where}.")


def _hand_pose(context: TabContext, character: Character, frame: int) -> Result:
    hands = {
        side: {segment: joint.read("local_rotation", frame) for segment, joint in own.items()}
        for side, own in hands_of(character).items()
    }
    return {
        "scene_id": context.tab.scene_id,
        "character_id": character.key,
        "frame": frame,
        "space": "finger local rotation, quaternion wxyz",
        "hands": rounded(hands),
    }


def _bindings(character: Character) -> Result:
    traits = {"readable": True, "writable": True, "control_type": "finger.local_rotation"}
    return {
        "bindings": {
            side: {segment: {"joint_id": joint.key, **traits} for segment, joint in own.items()}
            for side, own in hands_of(character).items()
        }
    }
