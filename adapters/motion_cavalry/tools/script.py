"""Running JavaScript in Cavalry."""

from typing import Any

from motion_broker.tools.declaration import Write
from motion_broker.tools.replies import Receipt, Reply, to_json

_NO_VALUE = "The script ran and returned no value. End it with an expression to get one."


class CavalryExecuteScript(Write):
    """Run JavaScript in Cavalry, with `api` and `cavalry`. Gives the last expression or top-level
    return, and console output. If it throws, its earlier edits stay. Deletes get a checkpoint,
    calls that crash Cavalry are refused, and known silent failures give `warnings`. Prefer
    cavalry_edit; see cavalry_help."""

    title = "Run a script in Cavalry"
    edit_kind = "untyped"
    open_world = True

    code: str

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        text = _NO_VALUE if result["value"] is None else result["value"]
        if result["console"]:
            text = "\n".join(["[console]", *result["console"], "", text])
        receipt = receipt | {
            key: result[key] for key in ("warnings", "checkpoint") if key in result
        }
        # Structured content would make some clients drop the text.
        return Reply([text, to_json(receipt)])
