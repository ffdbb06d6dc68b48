"""What leads an agent to the right Cascadeur tool."""

from pathlib import Path

from motion_broker.apps import Prompt, notes_in

NOTES = notes_in(Path(__file__).with_name("help"))
RESOURCES = {f"cascadeur://help/{topic}": path for topic, path in NOTES.items()}

GUIDE = (
    "Cascadeur (3D character animation): read with cascadeur_get_scene, edit with cascadeur_edit, "
    "check with inspect_character_motion, look with draw_pose_sheet, deliver with export_fbx or "
    "cascadeur_playblast. State intent by role; it works out the limbs. Centimetres, Y up. "
    "The resources cascadeur://help/* have recipes."
)

JOBS = {
    "read": ("cascadeur_get_scene", "get_scene_info", "get_objects"),
    "values": ("cascadeur_get_motion", "get_transform", "get_keys"),
    "edit": ("cascadeur_edit", "set_transform", "set_keyframe", "edit_keys"),
    "check": ("inspect_character_motion",),
    "look": ("capture_viewport",),
    "sheet": ("draw_pose_sheet",),
    "deliver": ("cascadeur_playblast", "export_fbx", "export_glb"),
    "import": ("cascadeur_import",),
    "open": ("open_scene",),
    "save": ("cascadeur_save_scene", "save_scene_copy"),
}

CORE = {
    *(tools[0] for tools in JOBS.values()),
    "export_fbx",
    "export_glb",
    "get_recovery_status",
    "restore_pose_snapshot",
    "accept_scene_state",
}

PROMPTS = (
    Prompt(
        "pose",
        "Block out a move in Cascadeur",
        "In Cascadeur, block out this move: {move}\n\nRead the scene first. Key the poses with one "
        "cascadeur_edit, check them with inspect_character_motion, and show me a pose sheet.",
        {"move": "What the character does, and over how many frames"},
    ),
    Prompt(
        "clean_mocap",
        "Import and clean motion capture in Cascadeur",
        "Import {clip} onto the character in Cascadeur. Clean it: pin the feet, lift it out of the "
        "ground, smooth it and reduce its keys to 1 cm. Tell me the figures before and after, show "
        "me a pose sheet, and export it as {output}.",
        {"clip": "The path of a BVH, FBX or GLB file", "output": "The path of the FBX to write"},
    ),
    Prompt(
        "follow",
        "Make a Cavalry graphic follow a Cascadeur character",
        "Make this in Cavalry: {graphic}\n\nFrom Cascadeur, write a playblast and that part's "
        "trajectory into {folder}, with one camera and the comp's size. Import the playblast, key "
        "the graphic from the trajectory's file, and show me a contact sheet.",
        {
            "graphic": "The graphic and what it follows, such as: a ring round the right hand",
            "folder": "Where the playblast should go",
        },
        also_needs="cavalry",
    ),
)
