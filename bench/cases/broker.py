"""The broker's own tools, with 1, 3 and 30 open scenes and 10, 100 and 1,000 past writes."""

import math

from bench.cases.stage import Arguments, Cases, Stage
from bench.harness.studio import Studio


class BrokerStage(Stage):
    app = "cascadeur"

    def __init__(self, studio: Studio, scale: int, seed: int) -> None:
        simulator = studio.cascadeur("--frames", 31, "--scenes", math.ceil(3 * scale / 10))
        super().__init__(studio, simulator, scale, seed)
        [host] = self.ok("list_hosts")["hosts"]
        self.scene_ids = [scene["scene_id"] for scene in host["scenes"]]
        self.writes = [
            self.ok("set_current_frame", frame=self.chance.randint(0, 30))["request_id"]
            for _ in range(10 * scale)
        ]

    def any_lease(self) -> Arguments:
        return {"scene_id": self.chance.choice(self.scene_ids), "agent": "layout"}


CASES = Cases[BrokerStage](
    {
        "list_hosts": lambda stage: {},
        "get_outcome": lambda stage: {"request_id": stage.chance.choice(stage.writes)},
        "get_outcome: a list": lambda stage: {"limit": 2 * stage.scale},
        "lease_scene": BrokerStage.any_lease,
    }
)


@CASES.add("release_scene")
def _release(stage: BrokerStage) -> Arguments:
    stage.ok("lease_scene", **(lease := stage.any_lease()))
    return lease
