import itertools
import json

import pytest

from motion_cavalry.selfcheck.facts import FACTS

ROUTES = {"mailbox": (), "stallion": ("--no-resident",)}
CRASHES = ("--switch", "unknown_attribute=crash", "--switch", "primitive_path_crashes=true")
# A fact, then its usual answer, the switch that changes it, and the answer then.
FLIPS = {
    "exec_keeps_globals": (True, "exec_keeps_globals", False, False),
    "connection_names": ("id", "connection_names", "out", "out"),
    "driven_get": (40, "driven_get", "null", None),
    "disconnect_keeps_value": (True, "disconnect_keeps_value", False, False),
    "position_channels": (3, "position_channels", 2, 2),
    "shape_rotation_type": ("double", "shape_rotation_channels", 3, "double3"),
    "keys_show_as_input": (False, "keys_show_as_input", True, True),
    "key_data": (True, "key_data", False, False),
    "key_data_is_writable": (True, "key_data", False, False),
    "remove_array_index_takes_a_path": (True, "remove_array_index_arguments", 3, False),
    "reuse_ids": (True, "reuse_ids", False, False),
    "unknown_type_throws": (False, "unknown_type", "throw", True),
    "missing_font": ("kept", "missing_font", "replaced", "replaced"),
    "comps_by_script": (True, "comps_by_script", False, False),
    "make_existing_folder": (True, "make_existing_folder", False, False),
    "png_suffix": ("if_missing", "png_suffix", "always", "always"),
    "text_bounds": ("ink", "text_bounds", "box", "box"),
    "sequence_name": ("frame.N.png", "sequence_separator", "_", "frame_N.png"),
    "open_returns_early": (False, "open_delay_ms", 60, True),
    "open_rebinds_path": (True, "open_rebinds_path", False, False),
    "version": ("2.7.2", "version", "2.8.0", "2.8.0"),
    "names_easings": (False, "version", "2.8.0", True),
    "restricted_licence": (False, "licence", "starter", True),
    "one_sided_limits_clamp": (True, "one_sided_limits_clamp", False, False),
    "locks_stop_scripts": (False, "locks_stop_scripts", True, True),
    "unused_paint_stays": (True, "unused_paint_stays", False, False),
    "serialise_keeps_its_order": (False, "saved_order", "fixed", True),
    "disconnect_unhides": (False, "disconnect_unhides", True, True),
    "shapes_close_gap": (True, "every_list_closes_gap", False, False),
    "connect_adds_slot": (False, "connect_adds_slot", True, True),
    "part_names": ("layer", "part_names", "part", "part"),
    "out_stands_for_id": (False, "loose_plugs", True, True),
    "loop_outlives_keys": (False, "curve_outlives_keys", True, True),
    "slow_easings_halfway": ([25, 6.25], "easing_power", 3, [12.5, 1.56]),
    "handle_offset": ([-4, -10], "key_data", False, None),
    "easing_numbers_hold": (True, "key_data", False, False),
    "slow_easing_numbers": ([1, 2, 3, 7], "key_data", False, [None] * 4),
    "out_frames_follow_comp": (False, "out_frames_follow_comp", True, True),
    "path_keys": (True, "key_data", False, False),
}
# The simulator has no other side to these, or one that would hide another fact's.
STEADY_TRUTHS = (
    "paths_read_back",
    "gradient_stops_are_a_list",
    "filters_can_be_children",
    "markers_read_back",
    "precomp_keeps_its_place",
    "reference_takes_another_comp",
    *("keys_move", "only_drawables_have_in_frames", "comp_copies_keep_their_layers"),
    "references_move_by_time_offset",
    *("process_events_fires_timers", "api_is_watched", "ui_is_watched", "x_drives_y"),
    *("serialise_has_file_layout", "serialise_has_values_and_keys", "serialise_omits_defaults"),
    *("serialise_keeps_its_content", "serialise_has_children", "serialise_has_outside_inputs"),
    *("deserialise_rebuilds_a_layer", "deserialise_keeps_the_uuid"),
    *("connect_hides_source", "filters_close_gap", "slots_define_their_plug", "paints_are_nodes"),
    *("force_changes_nothing", "reorder_reaches_the_top", "key_takes_serialised_data"),
    *("curve_is_named", "curves_take_set", "curves_take_connect", "keys_exist_as_layers"),
    *("zero_handles_stay_straight", "floor_holds"),
    *("solo_shows_in_frames", "codecs_with_alpha_are_labelled"),
    *("saving_clears_unsaved", "export_equals_save", "writing_changes_the_date"),
)
STEADY = dict.fromkeys(STEADY_TRUTHS, True) | {
    "stack_names_script": "<input>",
    "plain_text_runs": ["end", "features", "start"],
    "shader_plug": "material.colorShaders.0.shader",
    "stock_inputs": ["fps", "time"],
    "serialise_holds_parts_in": "hiddenFolder",
    "serialise_keeps_expressions_in": "expressions.opacity",
    "lists_without_empty_slots": [],
}


class Work:
    """A Cavalry with the artist's saved scene open."""

    def __init__(self, studio, *options):
        self.cavalry = studio.cavalry(*CRASHES, *options)
        self.path = studio.root / "Secret film.cv"
        self.cavalry.artist(f"api.create('group', 'Mine'); {self.call('saveSceneAs', self.path)}")
        self.saved = self.state()

    def call(self, function, path):
        return f"api.{function}({json.dumps(path.as_posix())})"

    def state(self):
        marks = self.cavalry.artist("[api.getSceneFilePath(), api.sceneHasUnsavedChanges()]")
        scene, dialogs = (self.cavalry.control(op) for op in ("dump", "dialogs"))
        return marks, scene, dialogs, self.path.read_bytes(), self.path.stat().st_mtime_ns


@pytest.mark.parametrize("route", ROUTES)
def test_all_passes_and_the_artist_s_file_is_open_again(studio, selfcheck, route):
    work = Work(studio, *ROUTES[route])
    run = selfcheck("cavalry").finish(0)

    assert (run.host["route"], run.host["simulated"]) == (route, True)
    usual = {name: flip[0] for name, flip in FLIPS.items()} | {"resident": route == "mailbox"}
    usual |= STEADY
    assert usual.keys() == FACTS.keys()
    if route == "mailbox":
        del usual["exec_keeps_globals"]
    assert run.observed == usual
    assert run.having("skipped").keys() == FACTS.keys() - usual.keys()
    assert work.state() == work.saved and run.scratch_files() == []
    assert not any(host["leases"] for host in json.loads(studio.run("hosts").stdout)["hosts"])
    kept = json.loads(studio.run("call", "cavalry_list_checkpoints").stdout)["checkpoints"]
    assert [checkpoint["scene_path"] for checkpoint in kept] == [work.path.as_posix()]


@pytest.mark.slow
def test_each_fact_follows_its_switch(studio, selfcheck):
    work = Work(studio, "--no-resident")
    for _, switch, value, _ in FLIPS.values():
        work.cavalry.control("switch", name=switch, value=value)
    run = selfcheck("cavalry").finish(1)

    flipped = {name: flip[3] for name, flip in FLIPS.items()}
    need_a_new_comp = (
        *("precomp_keeps_its_place", "reference_takes_another_comp"),
        *("references_move_by_time_offset", "comp_copies_keep_their_layers"),
    )
    assert run.observed == flipped | STEADY | dict.fromkeys(("resident", *need_a_new_comp), False)
    assert run.having("failed").keys() == {
        *("key_data_is_writable", "handle_offset", "easing_numbers_hold"),
        *("remove_array_index_takes_a_path", "comps_by_script", *need_a_new_comp),
        "An easing that cavalry_get_keyframes reads gives the same motion again",
        "A cavalry_edit that fails after changing a list of filters restores it",
    }
    assert work.state() == work.saved


@pytest.mark.slow
def test_a_curve_that_is_not_named_is_noticed(studio, selfcheck):
    Work(studio, "--switch", "curve_is_named=false")
    observed = selfcheck("cavalry").finish(0).observed
    assert (observed["curve_is_named"], observed["curves_take_set"]) == (False, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ignored", "facts"),
    [
        ("reorder", ["reorder_reaches_the_top"]),
        ("addArrayIndex", ["lists_without_empty_slots"]),
        ("magicEasing", ["floor_holds", "key_takes_serialised_data"]),
        ("modifyKeyframeTangent", ["zero_handles_stay_straight"]),
        ("deleteKeyframe", ["keys_exist_as_layers"]),
        ("connect", ["curves_take_connect", "force_changes_nothing"]),
        ("set", ["curves_take_set", "serialise_omits_defaults"]),
        ("setStroke", ["paints_are_nodes"]),
        ("setAttributeExpression", ["serialise_keeps_expressions_in"]),
    ],
)
def test_a_fact_with_no_switch_changes_when_its_call_is_ignored(studio, selfcheck, ignored, facts):
    work = Work(studio)
    work.cavalry.control("fail_native", nth=1, count=1_000_000, mode="ignore", name=ignored)
    observed = selfcheck("cavalry").finish(0, 1).observed
    assert [fact for fact in facts if observed[fact] == STEADY[fact]] == []


@pytest.mark.parametrize("route", ROUTES)
def test_unsaved_changes_are_left_alone(studio, selfcheck, route):
    work = Work(studio, *ROUTES[route])
    work.cavalry.artist("api.create('group', 'Not saved yet')")
    before = work.state()
    run = selfcheck("cavalry").finish(1)
    assert run.host["status"] == "refused" and "UNSAVED_CHANGES" in run.told
    assert work.state() == before and run.scratch_files() == []


def test_a_scene_whose_file_is_gone_counts_as_unsaved(studio, selfcheck):
    work = Work(studio)
    work.path.unlink()
    assert "file is gone" in selfcheck("cavalry").finish(1).host["detail"]
    assert work.cavalry.control("dump") == work.saved[1]


def test_an_app_that_ignores_edits_fails_every_check_of_them(studio, selfcheck):
    work = Work(studio)
    work.cavalry.control("fail_native", nth=1, count=1_000_000, mode="ignore", name="set")
    run = selfcheck("cavalry").finish(1)
    assert sum(name.startswith("cavalry_") for name in run.having("failed")) >= 8
    assert work.state() == work.saved


@pytest.mark.parametrize("route", ROUTES)
def test_ctrl_c_reopens_the_file(studio, selfcheck, route):
    work = Work(studio, *ROUTES[route], "--switch", "render_frame_ms=1000")
    run = selfcheck("cavalry").wait_for("scratch.cv").interrupt().finish(130)
    assert run.report["interrupted"] and "The remaining checks" in run.having("skipped")
    assert work.state() == work.saved and run.scratch_files() == []


MOMENTS = {
    "first save": "api.getSceneFilePath().endsWith('scratch.cv')",
    "render": "api.getRenderQueueItems().length > 0",
    "restore": "api.getSceneFilePath().includes('.restored-')",
    "probes": "api.getAllSceneLayers().filter((id) => api.getNiceName(id) === 'Probe').length > 9",
    "last open": "api.getSceneFilePath().endsWith('copy.cv')",
}
ACTS = {
    "new work": "api.newScene(); api.create('group', 'New idea'); "
    "api.addRenderQueueItem(api.getActiveComp())",
    "new blank": "api.newScene()",
    "save as": "api.saveSceneAs(elsewhere)",
    "save as, beside": "api.saveSceneAs(api.getSceneFilePath().replace(/[^/]*$/, 'mine.cv'))",
}
# In the very next turn after the moment, or inside a call of ours that lets timers fire.
INTERFERENCE = """
globalThis.callbacks = { onTimeout() {
  if (!(MOMENT)) return;
  timer.stop();
  ACT;
  globalThis.left = look();
} };
globalThis.look = () => {
  const path = api.getSceneFilePath();
  const ids = [...api.getAllSceneLayers(), ...api.getRenderQueueItems()];
  const marks = [api.sceneHasUnsavedChanges(), api.get(api.getActiveComp(), "uuid")];
  return [path, path && api.readFromFile(path), ids, marks];
};
globalThis.timer = new api.Timer(callbacks);
timer.setInterval(0);
timer.start();
"""


def _interferences():
    quick = {("first save", "new work", "mailbox"), ("first save", "save as", "mailbox")}
    for case in itertools.product(MOMENTS, ACTS, ROUTES):
        # A render rightly takes its own item out of a scene that has only changed its name.
        if case[0] != "render" or case[1].startswith("new"):
            yield pytest.param(*case, marks=() if case in quick else pytest.mark.slow)


@pytest.mark.parametrize(("moment", "act", "route"), list(_interferences()))
def test_work_begun_during_the_checks_is_kept(studio, selfcheck, moment, act, route):
    work = Work(studio, *ROUTES[route])
    act = ACTS[act].replace("elsewhere", json.dumps((studio.root / "Secret 2.cv").as_posix()))
    work.cavalry.artist(INTERFERENCE.replace("MOMENT", MOMENTS[moment]).replace("ACT", act))
    run = selfcheck("cavalry").finish(1)
    left, now = work.cavalry.artist("[left, look()]")
    assert now == left
    assert work.path.as_posix() in run.told


def test_a_save_s_reply_names_the_saved_scene_though_the_artist_leaves_it_at_once(studio):
    work = Work(studio)
    earlier = json.loads(studio.run("call", "cavalry_get_scene").stdout)["scene_id"]
    interference = INTERFERENCE.replace("MOMENT", MOMENTS["first save"])
    work.cavalry.artist(interference.replace("ACT", ACTS["new work"]))
    arguments = json.dumps({"path": str(studio.root / "scratch.cv")})
    saved = json.loads(studio.run("call", "cavalry_save_scene", arguments).stdout)
    assert saved["scene_id"] == earlier and work.cavalry.artist("left")


def test_an_untitled_scene_gives_way_to_a_new_one(studio, selfcheck):
    cavalry = studio.cavalry()
    selfcheck("cavalry").finish(0)
    assert cavalry.artist("[api.getSceneFilePath(), api.getCompLayers(false)]") == ["", []]
