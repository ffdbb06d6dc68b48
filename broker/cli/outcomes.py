"""`motion-broker outcomes`."""

from argparse import Namespace

from broker.cli.shell import call_and_show, print_text
from broker.cli.terminal import wants_json
from broker.replies import Reply


def run(options: Namespace) -> int:
    arguments = {
        "request_id": options.request_id,
        "wait_s": options.wait,
        "scene_id": options.scene,
        "agent": options.agent,
        "host": options.host,
        "limit": options.limit,
    }
    as_json = wants_json(options)
    return call_and_show("get_outcome", arguments, print_text if as_json else _print_for_people)


def _print_for_people(reply: Reply) -> None:
    import rich

    from broker.cli.tables import outcomes_table

    assert reply.structured is not None
    if "outcomes" in reply.structured:
        rich.print(outcomes_table(reply.structured["outcomes"]))
    else:
        rich.print_json(data=reply.structured)
