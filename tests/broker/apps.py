"""Each app and route behind one face, for tests of what the broker promises for all of them."""

import json


class App:
    needs_a_broker = False
    """Whether the host looks at its mailbox only when a broker wakes it."""

    @property
    def host(self):
        return self.simulator.host

    @property
    def mailbox(self):
        return self.studio.home / "mailbox" / "hosts" / self.host.replace(":", "-")

    def read(self, broker, **arguments):
        return broker.ok(self.read_tool, **arguments)

    def start_edit(self, broker, number, **arguments):
        tool, own = self.edit(number)
        return broker.start(tool, **own, **arguments)


class Resident(App):
    read_tool = "cavalry_get_scene"
    options = ()

    def __init__(self, studio, *options, **where):
        self.studio = studio
        self.simulator = studio.cavalry(*self.options, *options, **where)

    def edit(self, number):
        return "cavalry_execute_script", {"code": f"api.create('group', '{number}')"}

    def slow_edit(self, number, seconds):
        wait = f"for (const end = Date.now() + {seconds * 1000}; Date.now() < end; );"
        return "cavalry_execute_script", {"code": wait + self.edit(number)[1]["code"]}

    def applied(self):
        """The numbers of the edits that really ran, in order."""
        layers = self.simulator.artist(
            "api.getCompLayers(false).map(id => [id, api.getNiceName(id)])"
        )
        return [
            int(name) for _, name in sorted(layers, key=lambda made: int(made[0].partition("#")[2]))
        ]


class StallionAlone(Resident):
    needs_a_broker = True
    options = ("--no-resident",)


class Cascadeur(App):
    read_tool = "get_scene_info"

    def __init__(self, studio, *options, instance="c01"):
        self.studio = studio
        self.journal = studio.root / f"{instance}.journal"
        self.simulator = studio.cascadeur(
            "--instance", instance, "--frames", 31, "--journal", self.journal, *options
        )

    def edit(self, number):
        return "set_transform", {"object": "Cube", "frame": 0, "position": [number, 0, 0]}

    def start_edit(self, broker, number, **arguments):
        """The second agent of a test has a prop of its own, or each would overwrite the other."""
        tool, own = self.edit(number)
        if arguments.get("agent") in ("modest", "rival"):
            own["object"] = "Sphere"
        return broker.start(tool, **own, **arguments)

    def slow_edit(self, number, seconds):
        self.simulator.artist(f"sim.stall_next_commit({seconds})")
        return self.edit(number)

    def applied(self):
        lines = self.journal.read_text().splitlines() if self.journal.exists() else []
        return [round(json.loads(line)["writes"][0]["value"][0]) for line in lines]


ANY_APP = [Resident, StallionAlone, Cascadeur]
EACH_APP = [Resident, Cascadeur]
