"""What is unconfirmed about Cavalry, and asking the running app."""

import json
from typing import Any

from motion_broker.selfcheck.trial import Fact, Skipped, Trial
from motion_cavalry.scripts import probes_script

FACTS = {
    "resident": Fact("Does a resident script serve the calls?"),
    "exec_keeps_globals": Fact("Do globals last from one Stallion post to the next?"),
    "connection_names": Fact("How is a layer's main output named?", ("id", "out")),
    "driven_get": Fact("What does a number that is driven to 40 read as?", (40, None)),
    "disconnect_keeps_value": Fact("Does a disconnected input keep the driven value?"),
    "position_channels": Fact("How many channels does a position read with?", (2, 3)),
    "shape_rotation_type": Fact("What type is a duplicator's rotation?", ("double", "double3")),
    "keys_show_as_input": Fact("Does a keyed attribute report an input?"),
    "key_data": Fact("Can a key be read without moving the playhead?"),
    "key_data_is_writable": Fact("Can a key's easing be written back, to undo an edit?", (True,)),
    "remove_array_index_takes_a_path": Fact("Is a list slot removed by its path?", (True,)),
    "reuse_ids": Fact("Is a deleted layer's id given out again?"),
    "unknown_type_throws": Fact("Does creating an unknown layer type throw?"),
    "missing_font": Fact("What becomes of a missing font's name?"),
    "comps_by_script": Fact("Can a script make a comp?", (True,)),
    "make_existing_folder": Fact("Does making a folder that exists report success?"),
    "png_suffix": Fact("When is .png added to a frame's name?", ("always", "if_missing")),
    "sequence_name": Fact("How is frame N of a sequence named?"),
    "open_returns_early": Fact("Does openScene return before the scene is there?"),
    "open_rebinds_path": Fact("Does an opened copy become the scene's file?"),
}

_CRASHES = "It is reported to crash or hang Cavalry."
_NEEDS_A_PERSON = "It takes a person at the app."
NEVER_PROBED = {
    "Reading or setting a missing attribute": _CRASHES,
    "Deleting an asset or the active comp": _CRASHES,
    "Camera guides, camera types and keys on paths": _CRASHES,
    "Playing, and cancelling a render": _CRASHES,
    "Trust prompts, and timers while Cavalry is in the background": _NEEDS_A_PERSON,
    "A second copy of the script, and when its callbacks fire": "A script cannot close a window.",
}


async def probe(trial: Trial, route: str) -> None:
    folder = trial.folder.as_posix()
    trial.answers["resident"] = route == "mailbox"
    with trial.checking("The probes of the scene run"):
        prepared = await _run(trial, "prepare")
        trial.about["app_version"] = f"{prepared['version']} on {prepared['platform']}"
        trial.note_probes(await _run(trial, "scene", layers=prepared["layers"]))
    if route == "mailbox":
        trial.answers["exec_keeps_globals"] = Skipped("The resident script serves, not Stallion.")
    with trial.checking("The probes of files run"):
        trial.note_probes(await _run(trial, "files", folder=folder))
    with trial.checking("The probes of opening a scene run"):
        trial.note_probes(await _run(trial, "opening", folder=folder))
        trial.note_probes(await _run(trial, "opened"))


async def _run(trial: Trial, stage: str, **given: object) -> Any:
    code = f"{probes_script()}\nstages.{stage}({json.dumps(given)})"
    ran = await trial.call("cavalry_execute_script", code=code)
    if stage == "opening":
        await trial.adopt(ran)
    return json.loads(ran["text"])
