"""The Render Queue. No call reports how a render went; only its files tell."""

import time
from itertools import chain

from ..app import App
from ..loop import Alarm
from ..model import edits, making
from ..model.scene import Scene
from ..registry import edit, native


@edit
def add_render_queue_item(scene: Scene, comp_id: str) -> str:
    comp = scene.roots["compNode"].get(comp_id)
    if comp is None:
        return ""
    item = making.add_node(scene, "renderQueueItem", f"{comp.name} Render Item")
    edits.replace_generator(scene, item, scene.switches.last_render_format)
    making.plug_into_list(scene, comp_id, item, "targets")
    item.values["compId"] = comp_id
    if scene.switches.last_render_folder:
        item.values["filePath"] = scene.switches.last_render_folder
    return item.id


@native
def get_render_queue_items(scene: Scene) -> list[str]:
    return list(scene.roots["renderQueueItem"])


def _start(app: App, items: list[str]) -> Alarm:
    """The alarm stands for the render until it ends or is cancelled."""
    from ..drawing.render import Render

    scene, renders = app.scene, []
    for item in filter(None, map(scene.roots["renderQueueItem"].get, items)):
        if app.renders_broken:
            app.log("The Render Manager does not respond")
        elif target := item.inputs.get("targets.0.id"):
            renders.append(Render(scene, item, scene.nodes[target[0]]))
    steps = chain.from_iterable(render.steps() for render in renders)

    def advance() -> None:
        if next(steps, alarm) is alarm:
            _finish(app, alarm)

    alarm = Alarm(advance, app.switches.render_frame_ms / 1000)
    app.renders.append(alarm)
    return alarm


def _finish(app: App, alarm: Alarm) -> None:
    app.loop.stop(alarm)
    app.renders.remove(alarm)


def _render_now(app: App, items: list[str]) -> None:
    alarm = _start(app, items)
    while alarm in app.renders:
        alarm.action()
        if alarm in app.renders:
            with app.blocked():
                time.sleep(alarm.interval_s)
            app.process_events()


@native
def render(app: App, item: str) -> None:
    _render_now(app, [item])


@native
def render_all(app: App) -> None:
    scene = app.scene
    items = get_render_queue_items(scene)
    _render_now(app, [item for item in items if scene.stored(scene.nodes[item], "selected")])


@native
def background_render(app: App, item: str) -> None:
    app.loop.start(_start(app, [item]))


@native
def cancel_render(app: App) -> None:
    for alarm in list(app.renders):
        _finish(app, alarm)
        app.renders_broken = app.switches.cancel_breaks_renders
