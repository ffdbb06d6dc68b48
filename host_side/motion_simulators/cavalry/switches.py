"""What is disputed or unverified about the real app. Code under test must hold either way."""

from typing import Annotated, Literal

import msgspec

Milliseconds = Annotated[float, msgspec.Meta(ge=0)]


class Switches(msgspec.Struct, forbid_unknown_fields=True):
    # Scripts
    exec_keeps_globals: bool = True  # false: each api.exec gets a scope that ends with it
    resident: bool = True  # a script started by path keeps its timers and callbacks
    second_copy: bool = True  # false: starting an open script again replaces it
    script_location: bool = True  # false: ui.scriptLocation is undefined
    callbacks: Literal["immediate", "deferred"] = "immediate"  # deferred: after the turn
    background: Literal["runs", "stalls"] = "runs"  # stalls: no timer fires
    refresh_ms: Milliseconds = 0  # the app is busy for this long after a turn that edited
    disputed_arguments: Literal["either", "none", "one"] = "either"
    # Version, trust and licence
    version: str = "2.7.2"  # a script that starts later lacks the calls in first_versions.txt
    trust_prompt: bool = False  # each script id or path blocks once for permission
    exec_asks: Literal["at_first_write", "at_start"] = "at_first_write"
    timers_under_prompt: bool = False
    decline_is_remembered: bool = True  # false: a declined script is asked again at its next start
    licence: Literal["pro", "starter"] = "pro"  # starter: a Pro layer stops saves and renders
    restricted_export_fails: bool = True  # whether it stops exportSceneAs too
    # Web server
    backlog_refires: bool = True  # false: onPost fires only after a new post
    realtime: Literal["works", "broken", "lossy"] = "works"
    inherited_on_post: bool = False  # true: onPost may sit on the prototype
    taken_port: Literal["silent", "throw"] = "silent"
    empty_pop: Literal["empty", "throw"] = "empty"
    max_post_bytes: int = 0  # 0: no limit
    http_while_blocked: bool = True  # false: no answer during a render or a dialog
    # Files
    make_existing_folder: bool = True  # what makeFolder returns for a folder that exists
    file_date_ms: Annotated[int, msgspec.Meta(ge=1)] = 1  # the step of getFileModifiedDate
    png_suffix: Literal["always", "if_missing"] = "if_missing"
    open_rebinds_path: bool = True  # false: openScene keeps the earlier scene's path
    open_delay_ms: Milliseconds = 0  # above 0, openScene returns while the scene is still empty
    missing_font_blocks: bool = True  # opening a scene that lacks a font raises a dialog
    saved_order: Literal["varies", "fixed"] = "varies"  # of nodes and connections
    # Scene
    side_effects: int = 0  # a seed: any edit may also change a layer that it names
    primitive_selects: bool = True  # so later layers land just above the newest primitive
    unused_paint_stays: bool = True  # false: a fill or stroke comes back at its defaults
    locks_stop_scripts: bool = False  # true: set and keyframe skip a locked layer
    one_sided_limits_clamp: bool = True
    string_keeps_runs: bool = False  # true: setting a plain string keeps a text's styling
    out_frames_follow_comp: bool = False  # true: layers that ran to the end still do so
    offset_moves_children: bool = False  # of offsetLayerTime
    offset_moves_drivers: bool = False  # true: and the keys of the behaviours that feed a layer
    reuse_ids: bool = True  # deleting a type's newest layer frees its number
    comps_by_script: bool = True  # false: createComp gives ""
    key_data: bool = True  # false: get(keyId, "data") gives null
    unknown_attribute: Literal["logged", "silent", "throw", "crash"] = "logged"
    unknown_type: Literal["logged", "throw"] = "logged"
    position_channels: Literal[2, 3] = 3
    shape_rotation_channels: Literal[1, 3] = 1
    comp_frame_range: Literal["readable", "null"] = "readable"
    colour_aliases: bool = False  # true: set takes fill.color and fontColor
    remove_array_index_arguments: Literal[2, 3] = 2
    missing_font: Literal["kept", "replaced"] = "kept"  # on reading; it is never drawn
    # Connections
    loose_plugs: bool = False  # true: `id` stands for `out`, and a slot or list for its plug
    part_names: Literal["layer", "part"] = "layer"  # whose id a connection to a part shows
    connect_adds_slot: bool = False  # true: a list's next slot need not exist yet
    every_list_closes_gap: bool = True  # false: `shapes` and `colorShaders` keep an empty slot
    disconnect_unhides: bool = False  # true: a mask or a duplicator's shape shows again
    connection_names: Literal["id", "out"] = "id"  # out: x.out, and "" for list slots
    driven_get: Literal["value", "null"] = "value"
    disconnect_keeps_value: bool = True  # false: the value from before the connection returns
    disconnect_deletes_keys: bool = True
    # Keys
    curve_is_named: bool = True  # by getInConnection on a keyed value
    keys_show_as_input: bool = False  # true: getInConnectedAttributes lists keyed values
    curve_outlives_keys: bool = False  # true: keys that are put back find their loop again
    moved_key_replaces: bool = True  # false: a key does not move to a frame that has one
    easing_power: float = 2  # the built-in curves' formulas are unpublished
    position_handles_need_speed: bool = False  # true: without a velocity they are ignored
    unequal_paths_morph: bool = False  # true: the shorter one repeats its last point
    # Pictures
    gradient_zero: Literal["right", "up"] = "right"  # where a linear one runs at 0 degrees
    time_offset_sign: Literal[1, -1] = 1  # 1: a positive timeOffset starts a nested comp later
    filters_each_child: bool = True  # false: a group's filter acts on the group as a whole
    long_words_break: bool = False  # true: a word that is wider than its text box is split
    text_bounds: Literal["ink", "box"] = "ink"  # box: its text box, on each side that is fixed
    gif_timing: Literal["frames", "delays"] = "frames"  # frames: a picture to each of the comp's
    assets_follow_files: bool = False  # true: a changed file shows without reloadAsset
    # Renders
    prores_numbers: Literal["rising", "falling"] = "rising"  # rising: 0 is Proxy, 5 is 4444 XQ
    webm_alpha: bool = True
    render_frame_ms: Milliseconds = 0
    last_render_format: str = "renderPNG"
    last_render_folder: str = ""  # a new render item inherits it
    sequence_separator: str = "."  # between a sequence's name and its frame number
    play_blocks: bool = True
    cancel_breaks_renders: bool = True
    # Crashes
    delete_asset_crashes: bool = True
    primitive_path_crashes: bool = False  # setEditablePath on a primitive
    new_camera_crashes: bool = False  # even on its first change of type, to Freeform
    late_crash: bool = True  # camera and path crashes wait for the end of the turn

    def set(self, name: str, value: object) -> None:
        """Raises ValueError for an unknown name or a value that it does not take."""
        if isinstance(value, str) and value.removeprefix("-").isdigit() and name != "version":
            value = int(value)
        try:
            checked = msgspec.convert({name: value}, Switches, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(f"switch {name}={value}: {error}; see --help") from error
        setattr(self, name, getattr(checked, name))
