"""What leads an agent to the right Cavalry tool."""

from motion_broker.apps import Prompt

GUIDE = (
    "Cavalry (2D motion design): read with cavalry_get_scene, edit with cavalry_edit, check with "
    "cavalry_check, look with cavalry_contact_sheet, deliver with cavalry_render. cavalry_help has "
    "recipes. Scripts are a last resort: they are not verified and cannot be undone."
)

JOBS = {
    "read": ("cavalry_get_scene",),
    "values": ("cavalry_get_values", "cavalry_get_keyframes"),
    "edit": ("cavalry_edit", "cavalry_connect", "cavalry_parent", "cavalry_execute_script"),
    "check": ("cavalry_check",),
    "look": ("cavalry_render_frame",),
    "sheet": ("cavalry_contact_sheet",),
    "deliver": ("cavalry_render",),
    "import": ("cavalry_import",),
    "open": ("cavalry_open_scene",),
    "save": ("cavalry_save_scene",),
}

NOT_CORE = {"cavalry_connect", "cavalry_parent", "cavalry_set_distribution", "cavalry_lookup_enum"}

PROMPTS = (
    Prompt(
        "animate",
        "Build an animation in Cavalry",
        "In Cavalry, make this: {idea}\n\nRead the scene first, and keep what is in it. Build it "
        "with as few cavalry_edit calls as you can. Then run cavalry_check, mend what it finds, "
        "and show me a contact sheet.",
        {"idea": "What should appear, and how it should move"},
    ),
    Prompt(
        "revise",
        "Apply a client's notes to a Cavalry comp",
        "Apply these notes to the open Cavalry comp: {notes}\n\nUse the retime, replace and "
        "reframe operations where they fit, with one edit for each note, so that I can undo any. "
        "Run cavalry_check, show me a contact sheet, and list each note with its request_id.",
        {"notes": "The changes, such as: a second shorter, and the orange becomes teal"},
    ),
    Prompt(
        "versions",
        "Render one version of a Cavalry comp for each row of a sheet",
        "Render one version of the open Cavalry comp for each row of {sheet}, into {folder}.\n\n"
        "Match its columns to the comp's layers, and ask me where that is unclear. Use one "
        "cavalry_render call with data and bind, and tell me of any warning.",
        {"sheet": "The path of a CSV file", "folder": "Where the files should go"},
    ),
)
