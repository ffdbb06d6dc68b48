import json
import os
import subprocess
import sys
import textwrap

import pytest

from bench.harness.process import Process
from bench.harness.studio import until

FOLDER_VARIABLES = ("MOTION_BROKER_HOME", "HOME", "USERPROFILE", "TMPDIR")
# Shorthands defined inside the simulator, on top of `csc` alone.
PRELUDE = """
import numpy as np
L = csc.layers.layer
view = app.current_scene()
scene = view.domain_scene()
mv, bv = scene.model_viewer(), scene.behaviour_viewer()
dv, lv = scene.data_viewer(), scene.layers_viewer()
act, tool = app.get_action_manager().call_action, app.get_tools_manager().get_tool
def obj(name): return mv.get_objects(name)[0]
def channel(o, prop): return bv.get_behaviour_data(bv.get_behaviour_by_name(o, "Transform"), prop)
def data(name, prop="global_position"): return channel(obj(name), prop)
def at(name, frame, prop="global_position"): return dv.get_data_value(data(name, prop), frame)
def track(name): return lv.layer_id_by_obj_id(obj(name))
def mode(name, frame): return lv.layer(track(name)).sections[frame].interval.interpolation.name
def of_type(kind): return [o for o in mv.get_objects() if mv.get_object_type_name(o) == kind]
def key(model, name, frame):
    return model.layers_editor().set_fixed_interpolation_or_key_if_need(track(name), frame, True)
def shift(model, updater, names, frame, offset):
    for name in names:
        model.data_editor().set_data_value(data(name), frame, at(name, frame) + offset)
    updater.run_update({data(name) for name in names}, frame)
def move(names, frame, offset):
    return scene.modify_update("move", lambda m, _, u: shift(m, u, names, frame, offset))
def pose(frame): return {n: at(n, frame) for n in map(mv.get_object_name, of_type("Point"))}
def write(places, frame):
    def edit(model, _, updater):
        for name, place in places.items():
            model.data_editor().set_data_value(data(name), frame, place)
        updater.run_update(set(map(data, places)), frame)
    return scene.modify_update("write", edit)
HAND = [f"hand_{kind}Point_l" for kind in ("Main", "Direction", "Additional")]
def refresh(updater):
    updater.get_interpolator().reload()
    updater.get_interpolator().interpolate()
start = sim.checkpoint()
"""


class SimulatorError(Exception):
    pass


class Simulator(Process):
    def __init__(self, arguments, home):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "motion_simulators.cascadeur", "--control", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | dict.fromkeys(FOLDER_VARIABLES, str(home)),
        )
        self.ready = self.process.stdout.readline().strip()

    def send(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def ask(self, **request):
        self.send(**request)
        answer = json.loads(self.process.stdout.readline())
        if not answer["ok"]:
            raise SimulatorError(answer["error"])
        return answer["value"]

    def __call__(self, code):
        return self.ask(op="eval", code=textwrap.dedent(code))

    def open(self, **content):
        """Go on in a new tab."""
        self(f"sim.new_tab(**{content!r})")
        self(PRELUDE)

    def error(self, code):
        with pytest.raises(SimulatorError) as caught:
            self(code)
        return str(caught.value)

    def as_script(self, expression):
        """Evaluate in an event callback, as host code does; the value lands in `results`."""
        self("import events; results = []")
        self(f"events.scene_idle_manager.execute_when_idle(lambda: results.append({expression}))")
        return self.until("results")[0]

    def until(self, code):
        return until(lambda: self(code))

    def stop(self):
        self.kill()
        self.process.stdout.close()


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """Start a simulator, by default with a hook that does nothing."""
    started = []

    def start(*arguments, hook="def run(): pass"):
        home = tmp_path_factory.mktemp("cascadeur")
        if hook:
            (home / "hook.py").write_text(textwrap.dedent(hook))
            arguments += ("--hook", home / "hook.py")
        started.append(simulator := Simulator(map(str, arguments), home))
        if simulator.ready:
            simulator(PRELUDE)
        return simulator

    yield start
    for simulator in started:
        simulator.stop()


@pytest.fixture(scope="module")
def shared(launch):
    return launch()


@pytest.fixture
def run(shared):
    """The module's simulator, with default switches and a fresh tab."""
    shared("""
        from motion_simulators.cascadeur.switches import CHOICES
        for name, values in CHOICES.items(): sim.set_switch(name, values[0])
        sim.new_tab()
        while len(sim.tabs()) > 1: sim.close_tab(0)
    """)
    shared(PRELUDE)
    return shared
