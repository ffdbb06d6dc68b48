"""A write that runs for as long as a test needs, however slow the machine is."""

import json

SCRIPT = "cavalry_execute_script"


class Gate:
    """A script that makes one layer and then blocks Cavalry until it is let go."""

    def __init__(self, studio, name="Once"):
        self.begun = studio.root / f"{name}.begun"
        self.opened = studio.root / f"{name}.opened"
        self.code = (
            f"api.create('group', '{name}');"
            f"api.writeToFile({json.dumps(self.begun.as_posix())}, '1', true);"
            f"while (!api.filePathExists({json.dumps(self.opened.as_posix())})) {{}} 'made'"
        )

    def time_out(self, broker, **arguments):
        """Start the script and let its call time out, however slow the machine is."""
        while True:
            result = broker.call(SCRIPT, code=self.code, timeout_s=0.4, **arguments)
            if result.error["code"] != "BRIDGE_TIMEOUT":
                assert result.error["code"] == "WRITE_OUTCOME_UNKNOWN"
                return result.error["request_id"]

    def open(self):
        self.opened.touch()
