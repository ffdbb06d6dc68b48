"""Behaviours of the real app that are unknown, or on which reports disagree."""

import random

# The first value of each switch is its default.
CHOICES: dict[str, tuple[str, ...]] = {
    "licence": ("indie", "free", "pro"),
    "callback_error": ("swallowed", "propagates"),
    "abort": ("reverts", "keeps_values"),
    "off_thread": ("crash", "raise"),
    "read_outside": ("raise", "clamp"),
    "no_track": ("raise", "null"),
    "quaternion_sign": ("positive", "negative"),
    "key_outside": ("crash", "survive"),
    "new_key": ("step", "inherit"),
    "change_section": ("all", "first_only"),
    "last_section_change": ("harmless", "crash"),
    "set_sections": ("harmless", "crash"),
    "solve_last_frame": ("yes", "no", "crash"),
    "stale_frames": ("past_playhead", "never"),
    "aborted_refresh": ("lost", "kept"),
    "abort_history": ("untouched", "clears_redo", "adds_step"),
    "clamped_undo": ("works", "fails"),
    "drag": ("whole", "half", "feet_only"),
    "residual": ("new_poses", "every_write"),
    "winding_path": ("shortest", "follows"),
    "autoposing_delay": ("next_turn", "slow"),
    "prop_mode": ("ik", "fk"),
    "ankle_track": ("foot", "leg"),
    "template": ("yes", "no"),
    "priority_frame": ("setting", "data"),
    "behaviour_string": ("works", "refused"),
    "side_effects": ("0", "SEED"),
    "fk_points": ("written", "ignored"),
    "connections": ("closed", "gap"),
    "playhead": ("immediate", "deferred", "session_only"),
    "playhead_history": ("yes", "no"),
    "history": ("kept", "vanishes"),
    "layers_viewer": ("lasts", "ends_on_undo"),
    "bounds": ("clip", "0-100"),
    "tab_switch": ("stays", "reverts"),
    "load_scene": ("current_tab", "new_tab", "open_tab"),
    "fresh_tab_edit": ("harmless", "crash"),
    "cycles_viewer": ("harmless", "crash"),
    "save": ("works", "nothing", "empty_file"),
    "export": ("works", "nothing"),
    "import": ("works", "stops_half_way"),
    "export_frames": ("true", "stale"),
    "export_time": ("from_zero", "scene"),
    "export_selection": ("honoured", "ignores_frames", "ignores_objects"),
    "unlicensed_retry": ("logs", "hangs"),
    "repaint": ("quick", "slow"),
    "same_turn_capture": ("stale_mesh", "true"),
    "viewport_mode": ("global", "per_tab"),
    "background_capture": ("own_tab", "active_tab"),
    "file_watcher": ("works", "silent"),
    "first_idle": ("at_once", "late"),
    "user_events": ("replace", "merge"),
    "exit": ("clean", "crash"),
}

switches = {name: values[0] for name, values in CHOICES.items()}
chance = random.Random(0)
"""Draws the side effects. Setting their switch seeds it anew."""


def set_switch(name: str, value: str | int) -> None:
    if name not in CHOICES:
        raise ValueError(f"unknown switch {name!r}; the switches are {', '.join(CHOICES)}")
    value = str(value)
    if name == "side_effects":
        if not value.isdecimal():
            raise ValueError(f"side_effects is a whole number, or 0 for none, not {value!r}")
        chance.seed(seed := int(value))
        value = str(seed)
    elif value not in CHOICES[name]:
        raise ValueError(f"{name} is one of {', '.join(CHOICES[name])}, not {value!r}")
    switches[name] = value
