"""Behaviours of the real app that are unknown, or on which reports disagree."""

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
    "solve_last_frame": ("yes", "no"),
    "fk_points": ("written", "ignored"),
    "connections": ("closed", "gap"),
    "playhead": ("immediate", "deferred", "session_only"),
    "playhead_history": ("yes", "no"),
    "history": ("kept", "vanishes"),
    "bounds": ("clip", "0-100"),
    "tab_switch": ("stays", "reverts"),
    "load_scene": ("current_tab", "new_tab"),
    "fresh_tab_edit": ("harmless", "crash"),
    "cycles_viewer": ("harmless", "crash"),
    "save": ("works", "nothing", "empty_file"),
    "export": ("works", "nothing"),
    "unlicensed_retry": ("logs", "hangs"),
    "repaint": ("quick", "slow"),
    "background_capture": ("own_tab", "active_tab"),
    "file_watcher": ("works", "silent"),
    "first_idle": ("at_once", "late"),
    "user_events": ("replace", "merge"),
    "exit": ("clean", "crash"),
}

switches = {name: values[0] for name, values in CHOICES.items()}


def set_switch(name: str, value: str) -> None:
    if name not in CHOICES:
        raise ValueError(f"unknown switch {name!r}; the switches are {', '.join(CHOICES)}")
    if value not in CHOICES[name]:
        raise ValueError(f"{name} is one of {', '.join(CHOICES[name])}, not {value!r}")
    switches[name] = value
