"""The character tools. They edit frames added to the clip's end, so any sample will do."""

import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import anyio

from motion_broker.base.errors import Failure
from motion_broker.selfcheck.trial import Skipped, Trial, expect

_ADDED_FRAMES = 20
_PROBE_SPACING = 10
_CROUCH_CM = 10
_PLANTED_CM = 0.5
"""Planted feet are reported to drift by up to 0.4 cm."""
_GAP_LIMIT = 0.1
_PAUSE_S = 0.1
_IMPORTED_CM = 1.0


class CharacterChecks:
    def __init__(self, trial: Trial, *, is_user_sample: bool) -> None:
        self.obstacle: str | None = None
        """Why the character cannot be edited, if it cannot."""
        self._trial, self._is_user_sample = trial, is_user_sample
        self._character_id, self._last = "", 0

    async def run(self, obstacle: str | None) -> None:
        self.obstacle = obstacle
        for name, check in (
            ("list_characters and get_semantic_pose read a character", self._reading),
            ("extend_timeline holds the last pose", self._extending),
        ):
            await self._check(name, check)
            if self.obstacle is None and self._trial.checks[-1]["status"] != "passed":
                self.obstacle = self._trial.checks[-1]["detail"]
        for name, check in (
            ("set_current_frame moves the playhead", self._playhead),
            (
                "inspect_character_motion, draw_pose_sheet and a playblast read the clip",
                self._looking,
            ),
            ("An offset moves a hand, and restore_pose_snapshot takes it back", self._offset),
            ("An offset on the last frame holds, and keeps the clip's length", self._last_frame),
            ("A target out of reach is rolled back", self._out_of_reach),
            ("A pose file brings a pose back", self._pose_file),
            ("set_hand_pose_sequence turns a finger", self._finger),
            ("edit_keys adds and deletes a key", self._keys),
            ("mirror_pose swaps the hands", self._mirror),
            ("Lowering the pelvis crouches on planted feet", self._crouch),
            ("cascadeur_edit poses and mirrors the rig, and undo_edit takes it back", self._intent),
            ("retime_character_motion moves every channel with its key", self._retime),
            ("capture_viewport shows the pose of another frame", self._capture),
            ("play_animation plays and stops", self._playback),
            ("The probes of a character run", self._probes),
        ):
            await self._check(name, check)

    async def run_import(self) -> None:
        """After the exports."""
        name = "cascadeur_import reads back an exported FBX, and clean reduces its keys"
        await self._check(name, self._importing)

    async def _check(self, name: str, check: Callable[[], Awaitable[None]]) -> None:
        with self._trial.checking(name), self._skipping_if_sample_is_unfit():
            if self.obstacle is not None:
                raise Skipped(self.obstacle)
            try:
                await check()
            except Failure:
                await self._lift_gate()
                raise

    async def _lift_gate(self) -> None:
        """One edit that could not be undone must not cost the report all later checks and facts."""
        with suppress(Failure):
            await self._trial.call("accept_scene_state")

    @contextmanager
    def _skipping_if_sample_is_unfit(self) -> Iterator[None]:
        """A user's scene may have locked tracks or another rig. Cascy must be accepted."""
        try:
            yield
        except Failure as failure:
            is_about_the_scene = failure.code.startswith(
                ("UNSUPPORTED_", "UNSAFE_", "LOCKED_", "NO_REST_")
            )
            if self._is_user_sample and is_about_the_scene:
                # The message would name the user's tracks and objects.
                raise Skipped(f"The sample does not allow it: {failure.code}.") from None
            raise

    async def _call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        return await self._trial.call(tool, character_id=self._character_id, **arguments)

    async def _pose(self, frame: int) -> dict[str, dict[str, list[float]]]:
        read = await self._call("get_semantic_pose", frame=frame, include_joint_state=False)
        return dict(read["pose"])

    async def _hand(self, frame: int, side: str = "right") -> list[float]:
        return (await self._pose(frame))[f"{side}_hand"]["center"]

    async def _raise_hand(self, frame: int, by: float) -> dict[str, Any]:
        offsets = {"right_hand": [0, by, 0]}
        return await self._call("offset_semantic_pose_sequence", frames=[frame], offsets=offsets)

    async def _expect_hand(self, frame: int, wanted: list[float], tolerance: float = 0.02) -> None:
        off = math.dist(await self._hand(frame), wanted)
        expect(off <= tolerance, f"The hand is {off:.3f} cm from where it should be.")

    async def _reading(self) -> None:
        characters = (await self._trial.call("list_characters"))["characters"]
        if not characters:
            raise Skipped("The sample has no rigged character.")
        if self._is_user_sample:
            self._trial.private |= {character["display_name"] for character in characters}
        self._character_id = characters[0]["character_id"]
        apart = math.dist(await self._hand(0), await self._hand(0, "left"))
        expect(apart > 0, "Both hands read as one point.")

    async def _extending(self) -> None:
        old_last = (await self._trial.call("get_current_frame"))["frame_count"] - 1
        held, self._last = await self._hand(old_last), old_last + _ADDED_FRAMES
        await self._trial.call("extend_timeline", last_frame=self._last)
        await self._expect_hand(self._last, held)

    async def _playhead(self) -> None:
        await self._trial.call("set_current_frame", frame=self._last - 1)
        frame = (await self._trial.call("get_current_frame"))["current_frame"]
        expect(frame == self._last - 1, f"It is at {frame}, not {self._last - 1}.")

    async def _looking(self) -> None:
        sheet = await self._call("draw_pose_sheet", frames=[0, self._last])
        expect(sheet["picture"].is_file(), "No picture was written.")
        film = str(self._trial.folder / "playblast.gif")
        filmed = await self._trial.call("cascadeur_playblast", path=film, end=1, size=[160, 90])
        expect(filmed["bytes"] > 0, "The playblast is empty.")
        motion = await self._call("inspect_character_motion", start_frame=self._last - 1)
        gap = max(frame["max_connection_anchor_error"] for frame in motion["frames"])
        self._trial.answers["connections"] = "closed" if gap <= _GAP_LIMIT else "gap"

    async def _offset(self) -> None:
        frame = self._last - 15
        x, y, z = before = await self._hand(frame)
        edit = await self._raise_hand(frame, 3)
        await self._expect_hand(frame, [x, y + 3, z], tolerance=1.5)  # The solver has its say.
        await self._trial.call("restore_pose_snapshot", snapshot_id=edit["snapshot_id"])
        await self._expect_hand(frame, before)

    async def _last_frame(self) -> None:
        x, y, z = await self._hand(self._last)
        await self._raise_hand(self._last, 3)
        await self._expect_hand(self._last, [x, y + 3, z], tolerance=1.5)
        count = (await self._trial.call("get_current_frame"))["frame_count"]
        expect(count == self._last + 1, f"The clip has {count} frames, not {self._last + 1}.")

    async def _out_of_reach(self) -> None:
        frame = self._last - 15
        x, y, z = before = await self._hand(frame)
        far = {"frame": frame, "pose": {"right_hand": {"center": [x, y + 900, z]}}}
        await self._trial.must_fail(
            "rolled_back", "set_semantic_pose", character_id=self._character_id, **far
        )
        await self._expect_hand(frame, before)

    async def _pose_file(self) -> None:
        frame, path = self._last - 12, str(self._trial.folder / "pose.json")
        await self._raise_hand(frame, 1)
        saved = await self._hand(frame)
        await self._call("save_pose_snapshot", path=path, frame=frame)
        await self._raise_hand(frame, 2)
        await self._call("restore_pose_snapshot", path=path)
        await self._expect_hand(frame, saved)

    async def _finger(self) -> None:
        frame = self._last - 10
        axis = (await self._call("get_hand_pose", frame=frame))["curl_axes"]["right"]["index1"]
        curled = [math.cos(0.2), *(math.sin(0.2) * part for part in axis)]
        poses = [{"frame": frame, "hands": {"right": {"index1": curled}}}]
        await self._call("set_hand_pose_sequence", poses=poses)
        read = (await self._call("get_hand_pose", frame=frame))["hands"]["right"]["index1"]
        expect(math.dist(read, curled) < 1e-3, f"The finger reads {read}.")

    async def _keys(self) -> None:
        frame = self._last - 17
        for action, is_wanted in (("add", True), ("delete", False)):
            await self._call("edit_keys", action=action, frames=[frame])
            listed = await self._call("get_keys", start_frame=frame, end_frame=frame)
            is_keyed = any(track["keys"] for track in listed["tracks"])
            expect(is_keyed == is_wanted, f"get_keys does not show the {action}.")

    async def _mirror(self) -> None:
        frame = self._last - 7
        await self._raise_hand(frame, 3)
        height = (await self._hand(frame))[1]
        await self._call("mirror_pose", frame=frame)
        off = abs((await self._hand(frame, "left"))[1] - height)
        expect(off < 0.5, f"The left hand is {off:.2f} cm off the right one's height.")

    async def _crouch(self) -> None:
        frame = self._last - 4
        await self._call("edit_keys", action="add", frames=[frame])  # Keyed feet can be dragged.
        before = await self._pose(frame)
        offsets = {"pelvis": [0, -_CROUCH_CM, 0]}
        await self._call("offset_semantic_pose_sequence", frames=[frame], offsets=offsets)
        after = await self._pose(frame)
        drop = before["pelvis"]["center"][1] - after["pelvis"]["center"][1]
        expect(abs(drop - _CROUCH_CM) < 1, f"The pelvis went down by {drop:.2f} cm.")
        for role in ("left_foot", "right_foot"):
            slip = max(math.dist(at, after[role][slot]) for slot, at in before[role].items())
            expect(slip <= _PLANTED_CM, f"The {role} moved by {slip:.2f} cm.")

    async def _intent(self) -> None:
        """It fails if the rig's parts are not rigid, in the shapes that its rest pose gives."""
        frame = self._last - 6
        before = await self._hand(frame)
        roles = {"pelvis": {"by": [0, -_CROUCH_CM, 0]}, "chest": {"turn": [10, 20, 0]}}
        ops = [
            {"op": "pose", "frame": frame, "rest": True, "roles": roles, "hands": {"left": 1}},
            {"op": "copy", "source": {"start": frame}, "frame": frame + 1, "mirror": True},
        ]
        await self._call("cascadeur_edit", ops=ops)
        off = abs((await self._hand(frame))[1] - (await self._hand(frame + 1, "left"))[1])
        expect(off <= _PLANTED_CM, f"The mirrored hand's height is {off:.2f} cm off.")
        await self._trial.call("undo_edit")
        await self._expect_hand(frame, before)

    async def _importing(self) -> None:
        if not (path := self._trial.folder / "binary.fbx").is_file():
            raise Skipped("No file was exported.")
        before = await self._hand(frame := self._last - 3)
        await self._call("inspect_character_motion", findings_only=True)  # The probes edit unseen.
        await self._call("cascadeur_import", path=str(path))
        off = math.dist(before, await self._hand(frame))
        expect(off <= _IMPORTED_CM, f"The hand came back {off:.2f} cm from where it was.")
        switches = dict.fromkeys(("pin_feet", "ground", "smooth"), False)
        reduction = {"op": "clean", "start": frame - 6, "end": frame, "reduce_cm": 1, **switches}
        await self._call("cascadeur_edit", ops=[reduction])

    async def _retime(self) -> None:
        source, target = self._last - 2, self._last - 3
        await self._call("edit_keys", action="add", frames=[source])
        await self._raise_hand(source, 3)
        before = (await self._call("selfcheck_key", frame=source, mark=True))["channels"]
        easing = {"interpolation": "BEZIER", "left_weight": 1 / 3, "right_weight": 1 / 3}
        keys = [
            {"source": frame, "target": target if frame == source else frame, **easing}
            for frame in await self._keyed_frames()
        ]
        await self._call("retime_character_motion", keys=keys)
        after = (await self._call("selfcheck_key", frame=target))["channels"]
        left = [
            kind
            for kind, numbers in before.items()
            if any(abs(a - b) > 0.02 for a, b in zip(numbers, after[kind], strict=True))
        ]
        expect(not left, f"These did not move with their key: {', '.join(left)}.")

    async def _keyed_frames(self) -> list[int]:
        frames, offset = set[int](), 0
        while offset is not None:
            page = await self._call("get_keys", offset=offset)
            frames.update(key["frame"] for track in page["tracks"] for key in track["keys"])
            offset = page["next_offset"]
        return sorted(frames)

    async def _capture(self) -> None:
        """The crouch, seen from a standing frame, must be nearer to itself than to that frame."""
        from PIL import Image, ImageChops, ImageStat  # Pillow would slow the command's start.

        call, standing, crouched = self._trial.call, self._last - _ADDED_FRAMES, self._last - 4
        if self._trial.answers.get("tab_switch") != "stays":
            raise Skipped("The scratch tab does not stay in front, so it cannot be pictured.")
        pictures = []
        for playhead, frame in ((standing, crouched), (standing, standing), (crouched, crouched)):
            await call("set_current_frame", frame=playhead)
            await anyio.sleep(_PAUSE_S)
            shot = await call("capture_viewport", frame=frame, width=320, height=180)
            with Image.open(shot["picture"]) as picture:
                pictures.append(picture.convert("L"))
        stale, true = (
            ImageStat.Stat(ImageChops.difference(pictures[0], other)).sum[0]
            for other in pictures[1:]
        )
        expect(true < stale, "It shows the pose of the frame that the playhead came from.")

    async def _playback(self) -> None:
        call = self._trial.call
        if self._trial.answers.get("tab_switch") != "stays":
            raise Skipped("The scratch tab does not stay in front, so Play was not tried.")
        await call("play_animation", start_frame=self._last - _ADDED_FRAMES, end_frame=self._last)
        while (await call("get_current_frame"))["playback"] in ("checking", "playing", "stopping"):
            await anyio.sleep(_PAUSE_S)
        run = await call("stop_animation")
        expect(run["stop_verified"], f"It ended as {run['status']}: {run.get('error')}")

    async def _probes(self) -> None:
        """Last, and on frames of their own, as they leave the scratch clip in disorder."""
        keys = [self._last + _PROBE_SPACING * number for number in range(1, 8)]
        await self._trial.call("extend_timeline", last_frame=keys[-1] + _PROBE_SPACING)
        await self._call("edit_keys", action="add", frames=keys, interpolation="BEZIER")
        self._trial.note_probes(
            (await self._call("selfcheck_probe_character", keys=keys))["probes"]
        )
