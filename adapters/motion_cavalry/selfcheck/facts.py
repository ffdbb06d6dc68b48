"""What is unconfirmed about Cavalry, and asking the running app."""

import json
from typing import Any

from motion_broker.selfcheck.trial import Fact, Skipped, Trial
from motion_cavalry.scripts import probes_script
from motion_cavalry.selfcheck.following import follow_scratch

FACTS = {
    "resident": Fact("Does a resident script serve the calls?"),
    "exec_keeps_globals": Fact("Do globals last from one Stallion post to the next?"),
    "connection_names": Fact("How is a layer's main output named?", ("id", "out")),
    "driven_get": Fact("What does a number that is driven to 40 read as?", (40, None)),
    "disconnect_keeps_value": Fact("Does a disconnected input keep the driven value?"),
    "position_channels": Fact("How many channels does a position read with?", (2, 3)),
    "shape_rotation_type": Fact("What type is a duplicator's rotation?", ("double", "double3")),
    "remove_array_index_takes_a_path": Fact("Is a list slot removed by its path?", (True,)),
    "reuse_ids": Fact("Is a deleted layer's id given out again?"),
    "unknown_type_throws": Fact("Does creating an unknown layer type throw?"),
    "missing_font": Fact("What becomes of a missing font's name?"),
    "comps_by_script": Fact("Can a script make a comp?", (True,)),
    "api_is_watched": Fact("Can api's functions and classes be replaced by wrappers?", (True,)),
    "ui_is_watched": Fact("Can ui's too, where there is a ui?", (True, None)),
    "stack_names_script": Fact(
        "What comes before the line and column in a script's stack?", ("agent-script", "<input>")
    ),
    "version": Fact("Which version is it?"),
    "restricted_licence": Fact("Is it a Starter licence?"),
    "process_events_fires_timers": Fact("Can a script let the app's timers fire?"),
    "x_drives_y": Fact("Where x is connected to y, does setting x move both?", (True,)),
    "one_sided_limits_clamp": Fact("Is a value clamped to a minimum that has no maximum?"),
    "locks_stop_scripts": Fact("Does a lock stop a script from setting a value?"),
    "unused_paint_stays": Fact("Does a stroke keep its width while it is off?"),
    "reorder_reaches_the_top": Fact("Do two reorders put a layer on top?", (True,)),
    "out_frames_follow_comp": Fact("Do layers run on when their comp is made longer?"),
    "plain_text_runs": Fact("Which fields has the style run of plain text?"),
    "serialise_has_file_layout": Fact("Is serialise's text laid out as a .cv file?"),
    "serialise_holds_parts_in": Fact("What holds a layer's parts there?", ("hiddenFolder",)),
    "serialise_omits_defaults": Fact("Does it leave out a value just when it is the default?"),
    "serialise_keeps_expressions_in": Fact("Where does it keep an expression on opacity?"),
    "key_takes_serialised_data": Fact("Can a key be given its serialised data?", (True,)),
    "serialise_has_values_and_keys": Fact("Does serialise give values and keys as files do?"),
    "serialise_keeps_its_order": Fact("Does serialise give the same text twice?"),
    "serialise_keeps_its_content": Fact("Does it give the same, in any order?", (True,)),
    "serialise_has_children": Fact("Does serialise include a layer's children?"),
    "serialise_has_outside_inputs": Fact("Does serialise list inputs from other layers?"),
    "deserialise_rebuilds_a_layer": Fact("Does deserialise make a deleted layer again?", (True,)),
    "deserialise_keeps_the_uuid": Fact("Has that layer its old uuid?"),
    "connect_hides_source": Fact("Does a duplicator hide the shape that is connected to it?"),
    "disconnect_unhides": Fact("Does a mask show again once it is disconnected?"),
    "filters_close_gap": Fact("Do later filters move up when one is disconnected?"),
    "shapes_close_gap": Fact("Do a duplicator's later shapes move up too?"),
    "connect_adds_slot": Fact("Does connecting to a list's next slot make that slot?"),
    "lists_without_empty_slots": Fact("Which lists keep no slot that addArrayIndex makes?"),
    "force_changes_nothing": Fact("Is a free input connected alike with force?", (True,)),
    "paints_are_nodes": Fact("Does getCurrentGenerator name a fill and a stroke?"),
    "shader_plug": Fact("Where is a shader connected?"),
    "slots_define_their_plug": Fact("Does a slot's definition name that field?", (True,)),
    "part_names": Fact("Does a connection to a fill name the layer or the fill?"),
    "out_stands_for_id": Fact("Can what was connected as id be disconnected as out?"),
    "stock_inputs": Fact("Which inputs does a new oscillator report?"),
    "curve_is_named": Fact("Does a keyed attribute name its curve, which holds its loops?"),
    "keys_show_as_input": Fact("Is a keyed attribute listed among the connected ones?"),
    "loop_outlives_keys": Fact("Is a loop still there after deleteAnimation and a new key?"),
    "curves_take_set": Fact("Can a curve's loop be set?", (True, None)),
    "curves_take_connect": Fact("Can a curve be given an input?", (True, None)),
    "keys_exist_as_layers": Fact("Does layerExists tell whether a key is there?"),
    "zero_handles_stay_straight": Fact("Do handles of no length keep a move straight?", (True,)),
    "floor_holds": Fact("Does the Custom easing floor(x) hold a value?", (True,)),
    "key_data": Fact("Can a key be read without moving the playhead?"),
    "key_data_is_writable": Fact("Can a key's easing be written back, to undo an edit?", (True,)),
    "handle_offset": Fact("How does a handle at 6, 90 of a key at 10, 100 read?", ([-4, -10],)),
    "names_easings": Fact("Does getMagicEasing name a key's easing?"),
    "easing_numbers_hold": Fact("Are the springs, overshoots and bounces 22 to 33?", (True,)),
    "slow_easing_numbers": Fact("Which numbers are SlowIn, SlowOut, both, and VerySlowIn?"),
    "slow_easings_halfway": Fact("How far, of 100, are SlowIn and VerySlowIn at half time?"),
    "path_keys": Fact("Can a path's key be made and read?"),
    "paths_read_back": Fact("Does a path read back as setEditablePath was given it?", (True,)),
    "gradient_stops_are_a_list": Fact("Can a gradient's stops be added and removed?", (True,)),
    "filters_can_be_children": Fact("Can a filter be parented to its shape?", (True,)),
    "markers_read_back": Fact("Does a marker read back with its frame and label?", (True,)),
    "precomp_keeps_its_place": Fact("Does a precomp take its layer's place?", (True,)),
    "reference_takes_another_comp": Fact("Can a reference be given another comp?", (True,)),
    "keys_move": Fact("Can a key be moved, even to before frame 0?", (True,)),
    "only_drawables_have_in_frames": Fact("Has a shape an in frame, and a filter none?", (True,)),
    "references_move_by_time_offset": Fact("Is a nested comp moved by its timeOffset?", (True,)),
    "comp_copies_keep_their_layers": Fact("Do a copied comp's layers keep their names?", (True,)),
    "make_existing_folder": Fact("Does making a folder that exists report success?"),
    "saving_clears_unsaved": Fact("Does a scene count as saved right after a save?", (True,)),
    "export_equals_save": Fact("Does exportSceneAs write what a save does?", (True,)),
    "writing_changes_the_date": Fact("Does a write change getFileModifiedDate?", (True,)),
    "png_suffix": Fact("When is .png added to a frame's name?", ("always", "if_missing")),
    "solo_shows_in_frames": Fact("Does a frame show a solo, and an empty list end it?", (True,)),
    "text_bounds": Fact("Are a text's bounds those of its ink, or of its box?", ("ink", "box")),
    "codecs_with_alpha_are_labelled": Fact("Do labels name ProRes 4444 and VP9?", (True,)),
    "sequence_name": Fact("How is frame N of a sequence named?"),
    "open_returns_early": Fact("Does openScene return before the scene is there?"),
    "open_rebinds_path": Fact("Does an opened copy become the scene's file?"),
}

_CRASHES = "It is reported to crash or hang Cavalry."
_NEEDS_A_PERSON = "It takes a person at the app."
NEVER_PROBED = {
    "Reading or setting a missing attribute": _CRASHES,
    "Deleting an asset or the active comp": _CRASHES,
    "Camera guides, camera types, keys on `path`, and resyncPathKeyframes": _CRASHES,
    "Connecting what does not fit, without force": "It is reported to open a blocking dialog.",
    "Playing, and cancelling a render": _CRASHES,
    "Trust prompts, and timers while Cavalry is in the background": _NEEDS_A_PERSON,
    "What Restricted Mode stops": "A Pro layer could keep the scene from being saved.",
    "A second copy of the script, and when its callbacks fire": "A script cannot close a window.",
}


async def probe(trial: Trial, route: str) -> None:
    folder = trial.folder.as_posix()
    trial.answers["resident"] = route == "mailbox"
    with trial.checking("The probes of the scene run"):
        prepared = await _run(trial, "prepare")
        trial.about["app_version"] = f"{prepared['version']} on {prepared['platform']}"
        # A script may share its turn with the last, before the connections hold. This read may not.
        await trial.call("cavalry_get_values", layer=prepared["layers"]["shape"], attrs=["opacity"])
        trial.note_probes(await _run(trial, "scene", layers=prepared["layers"]))
    if route == "mailbox":
        trial.answers["exec_keeps_globals"] = Skipped("The resident script serves, not Stallion.")
    with trial.checking("The probes of files run"):
        trial.note_probes(await _run(trial, "files", folder=folder))
    with trial.checking("The probes of opening a scene run"):
        trial.note_probes(await _run(trial, "opening", folder=folder))
        await follow_scratch(trial)
        trial.note_probes(await _run(trial, "opened"))


async def _run(trial: Trial, stage: str, **given: object) -> Any:
    code = f"{probes_script()}\nstages.{stage}({json.dumps(given)})"
    ran = await trial.call("cavalry_execute_script", code=code)
    return json.loads(ran["text"])
