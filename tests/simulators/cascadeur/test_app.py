import json
import signal
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageChops

CRASHED = 139
TIMER_HOOK = """
    import sys, events
    from PySide6.QtCore import QCoreApplication, QTimer
    sys.jobs, sys.depth, sys.deepest = [], 0, 0
    def tick():
        sys.depth += 1
        sys.deepest = max(sys.deepest, sys.depth)
        while sys.jobs: sys.jobs.pop()()
        sys.depth -= 1
    def start():
        sys.timer = QTimer(QCoreApplication.instance())
        sys.timer.timeout.connect(tick)
        sys.timer.start(5)
    def run(): events.scene_idle_manager.execute_when_idle(start)
"""
LISTENER = """
import sys, events
def run(scene):
    sys.heard = []
    events.application_started_manager.subscribe(lambda: sys.heard.append("started"))
    events.scene_idle_manager.execute_when_idle(lambda: sys.heard.append("idle"))
"""


def test_starts_the_hook_and_cleans_up_at_the_end_of_input(launch):
    run = launch("--instance", "c07", "--scenes", "2", "--unsaved", "1", hook=TIMER_HOOK)
    assert run.ready == "ready cascadeur c07"
    assert run("import os, sys; os.environ['CASCADEUR_MCP_INSTANCE'], sys.timer.isActive()") == [
        "c07",
        True,
    ]
    first, second, unsaved = (tab["path"] for tab in run("sim.tabs()"))
    assert Path(first).is_file() and Path(second).is_file() and not unsaved
    run("sim.modal_in_next_commit(0.3); sys.jobs.append(lambda: move(['Cube'], 0, 1))")
    run.until("sim.history()")
    assert run("sys.deepest") == 2
    run.process.stdin.close()
    assert run.process.wait(30) == 0
    assert not Path(first).parent.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGTERM")
@pytest.mark.parametrize("stalled", [False, True])
def test_a_signal_ends_it_and_the_journal_holds_what_was_applied(launch, tmp_path, stalled):
    run = launch("--journal", tmp_path / "journal")
    run("move(['Cube'], 0, (1, 0, 0)); sim.stall_next_commit(600)")
    if stalled:
        run.send(op="eval", code="import os; os.write(1, b'stalling\\n'); sim.edit()")
        assert run.process.stdout.readline().strip() == "stalling"
    run.process.send_signal(signal.SIGTERM)
    assert run.process.wait(30) == 0
    (line,) = map(json.loads, (tmp_path / "journal").read_text().splitlines())
    assert line["label"] == "move"
    assert [(w["object"], w["frame"], w["value"]) for w in line["writes"]] == [
        ("Cube", 0, [-89, 10, 0])
    ]


def test_boots_from_installed_files(launch, tmp_path):
    def script(path, name):
        path.mkdir(parents=True)
        (path / "__init__.py").touch()
        (path.parent / "__init__.py").touch()
        (path / "go.py").write_text(
            f"import sys\ndef name(): return 'Go'\n"
            f"def run(scene=None): vars(sys).setdefault('ran', []).append({name!r})"
        )

    script(tmp_path / "resources/scripts/python/events/application_started", "install")
    script(tmp_path / "mine/application_started", "user start")
    script(tmp_path / "mine/scene_created", "user scene")
    script(tmp_path / "menu/items", "command")
    python = {"Path": [str(tmp_path)], "Events": ["events", "mine"], "Commands": ["menu"]}
    (tmp_path / "settings.json").write_text(json.dumps({"Python": python}))
    run = launch("--install-dir", tmp_path, "--user-dir", tmp_path, hook=None)
    assert run("import sys; sim.run_command('Go'); sys.ran") == ["user scene", "install", "command"]
    (tmp_path / "settings.json").write_text(json.dumps({"ScriptsDir": "elsewhere"}))
    assert launch("--user-dir", tmp_path, hook=None).process.wait(30) == CRASHED


@pytest.mark.parametrize(("switch", "heard"), [("replace", 0), ("merge", 2)])
def test_an_events_list_without_the_apps_own_silences_them(launch, tmp_path, switch, heard):
    (tmp_path / "mine/scene_created").mkdir(parents=True)
    for package in ("mine", "mine/scene_created"):
        (tmp_path / package / "__init__.py").touch()
    (tmp_path / "mine/scene_created/go.py").write_text(LISTENER)
    python = {"Path": [str(tmp_path)], "Events": ["mine"]}
    (tmp_path / "settings.json").write_text(json.dumps({"Python": python}))
    run = launch("--user-dir", tmp_path, "--switch", f"user_events={switch}", hook=None)
    assert run("import sys; len(sys.heard)") == heard


def test_counts_and_fails_only_the_calls_of_scripts(run):
    before = run.ask(op="stats")["native_calls"]
    run("view.name(); sim.fail_native_call(2, 'get_path_name')")
    run.as_script("[view.name(), view.get_path_name()]")
    assert run.ask(op="stats")["native_calls"] == before + 2
    assert run.as_script("scene.modify('x', lambda *_: view.get_path_name())") is False
    assert "injected fault" in run("sim.log()[-1]")


@pytest.mark.parametrize(
    "code",
    [
        "import threading; threading.Thread(target=view.name).start()",
        "scene.modify('x', lambda m, *_: key(m, 'Cube', 500))",
        "app.get_scene_manager().remove_application_scene(view)",
        "sim.set_switch('solve_last_frame', 'crash'); move(HAND, 120, 1)",
        "sim.set_switch('set_sections', 'crash'); t = track(HAND[0]); scene.modify("
        "'x', lambda m, *_: m.layers_editor().set_sections(lv.layer(t).sections, t))",
        "sim.crash_in_next_commit(); sim.edit()",
        "sim.close_tab(); app.get_scene_manager().set_current_scene(view)",
        "sim.play(); app.get_data_source_manager().load_scene(view.get_path_name())",
        "from PySide6.QtCore import QCoreApplication; QCoreApplication.processEvents()",
        "tool('RenderToFile').play_to_video_file(view, csc.tools.RenderParameters(), 'x')",
        "sim.set_switch('exit', 'crash'); import signal; signal.raise_signal(signal.SIGINT)",
    ],
)
def test_crashes_where_the_app_does(launch, code):
    run = launch()
    run.send(op="eval", code=code)
    assert run.process.wait(30) == CRASHED


def test_playback_toggles_loops_in_the_visible_range_and_pauses_idle(run):
    run("""
        import events
        view.animation_boundary().first_visible_frame = 10
        view.animation_boundary().last_visible_frame = 14
        idles, seen = [], set()
        act("Timeline.Play")
        token = events.scene_idle_manager.subscribe(idles.append)
    """)
    run.until("seen.add(scene.get_current_frame(False)); len(seen - {0}) == 5")
    run("import time; overdue = time.monotonic() + 0.6")
    run.until("time.monotonic() > overdue")
    assert run("sorted(seen - {0}), idles") == [[10, 11, 12, 13, 14], []]
    assert run("act('Timeline.Play'); sim.tabs()[0]['playing']") is False
    run.until("idles")
    run("events.scene_idle_manager.unsubscribe(token)")


def test_save_rebinds_and_a_reopened_copy_is_equal(run, tmp_path):
    path = (tmp_path / "copy.casc").as_posix()
    run("sim.add_object('Ball'); sim.edit('Ball'); sim.edit(HAND[0], 25); sim.lock_track('Pelvis')")
    assert run(f"view.save({path!r}); view.name(), view.get_path_name()") == ["copy.casc", path]
    assert run(f"""
        manager = app.get_scene_manager()
        manager.set_current_scene(manager.create_application_scene())
        app.get_data_source_manager().load_scene({path!r}) and sim.dump() == sim.dump(view)
    """)
    assert run("[each.name() for each in manager.scenes()]") == ["copy.casc"] * 2
    assert run("move(['Cube'], 0, 1); act('Scene.Undo'); sim.history(view)[-1]") == "move"
    assert "removed" in run.error("manager.remove_application_scene(view); view.domain_scene()")
    run(f"sim.set_switch('save', 'empty_file'); app.current_scene().save({path!r})")
    assert Path(path).stat().st_size == 0
    assert run(f"app.get_data_source_manager().load_scene({path!r})") is False


def test_exports_need_a_licence(run, tmp_path):
    run(f"""
        def export(name, mode):
            settings, loader = csc.fbx.FbxSettings(), tool("FbxSceneLoader").get_fbx_loader(view)
            settings.mode = mode
            loader.set_settings(settings)
            loader.export_all_objects({str(tmp_path)!r} + f"/{{name}}.fbx")
            options = csc.glb.ExportOptions()
            options.include_animation = True
            csc.glb.process_export(scene, {str(tmp_path)!r} + f"/{{name}}.glb", options)
        export("walk", csc.fbx.FbxSettingsMode.Ascii)
        export("packed", csc.fbx.FbxSettingsMode.Binary)
        sim.set_switch("licence", "free")
        export("free", csc.fbx.FbxSettingsMode.Ascii)
    """)
    text, glb = (tmp_path / "walk.fbx").read_text(), (tmp_path / "walk.glb").read_bytes()
    assert text.startswith("; FBX ") and 'Take: "walk"' in text and len(text) > 1024
    assert (tmp_path / "packed.fbx").read_bytes().startswith(b"Kaydara FBX Binary")
    assert json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])["animations"]
    assert not list(tmp_path.glob("free.*"))
    assert run("app.is_export_available(), sim.log()[-1]") == [
        False,
        "Error: Feature not available",
    ]


def test_captures_wait_for_a_repaint_and_show_the_state_then(run, tmp_path):
    run(f"""
        import pathlib
        folder = pathlib.Path({str(tmp_path)!r})
        def take(name):
            tool("RenderToFile").take_image(view, csc.tools.RenderParameters(), str(folder / name))
        sim.minimise(); sim.set_switch("same_turn_capture", "true")
        take("a.png"); scene.set_current_frame(30); take("b.png")
    """)
    assert run("sim.modal(0.2); list(folder.iterdir())") == []
    run("sim.minimise(False)")
    run.until("(folder / 'b.png').exists()")
    run("camera = view.active_viewport().domain_viewport().camera()")
    run("camera.zoom_to_points([at(name, 30) for name in HAND]); take('c.png')")
    run.until("(folder / 'c.png').exists()")
    a, b, c = (Image.open(tmp_path / f"{name}.png") for name in "abc")
    assert ImageChops.difference(a, b).getbbox() is None
    assert ImageChops.difference(b, c).getbbox()


def test_a_capture_in_the_turn_of_a_frame_change_shows_its_label_on_a_stale_mesh(run, tmp_path):
    def take(name, first=""):
        path = str(tmp_path / f"{name}.png")
        run(f"{first}tool('RenderToFile').take_image(view, csc.tools.RenderParameters(), {path!r})")
        run.until(f"__import__('os').path.exists({path!r})")
        image = Image.open(path)
        return image.crop((0, 0, 200, 30)).tobytes(), image.crop((0, 30, 1280, 720)).tobytes()

    _, old_mesh = take("before")
    label, mesh = take("at once", "scene.set_current_frame(30); ")
    new_label, new_mesh = take("later")
    assert label == new_label and mesh == old_mesh != new_mesh


def test_the_artists_selection_can_be_read_and_cleared(run):
    run("sim.select('Sphere', 'Cube', tool_object=True); chosen = scene.selector().selected()")
    assert run("list(map(mv.get_object_name, chosen.ordered_ids[:2]))") == ["Sphere", "Cube"]
    assert run("chosen.ids == set(chosen.ordered_ids)")
    assert "TypeError" in run.error("mv.get_object_name(chosen.ordered_ids[2])")
    run("scene.selector().select(set(), csc.model.ObjectId.null())")
    assert run("scene.selector().selected().ids") == []
    run("timeline = scene.get_layers_selector()")
    assert run("timeline.selection().frames_interval().valid()") is False
    run("sim.select_frames(['Cube'], 4, 9); span = timeline.selection().frames_interval()")
    assert run("span.valid(), span.first, span.last") == [True, 4, 9]
    assert run("timeline.all_included_layer_ids() == [track('Cube')]")


def test_the_frame_rate_is_the_tabs_and_the_field_of_view_the_apps(run):
    rate = "view.get_setting_handler().get_float_value('Scene', 'Fps')"
    assert run(rate) == 30
    run.open(fps=24, frames=1)
    assert run(rate) == 24
    read = "app.get_setting_manager().get_float_value"
    assert run(f"{read}('VIEWPORT/FOV'), {read}('Nothing')") == [30, 0]
