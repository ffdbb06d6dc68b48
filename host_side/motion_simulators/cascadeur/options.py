"""The command line."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from .boot import DEFAULT_HOOK
from .rigs.blueprint import blueprint_of
from .rigs.naming import read_map
from .rigs.styles import STYLES
from .switches import CHOICES, set_switch

MAX_FRAMES = 100_000


def _count(low: int, high: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"give a number from {low} to {high}")
        return int(text)

    return count


def _parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name}={'|'.join(values)}" for name, values in CHOICES.items())
    parser = argparse.ArgumentParser(
        prog="motion-broker sim cascadeur",
        description="Run a simulated Cascadeur.",
        epilog=f"switches, default first:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--instance", default=os.environ.get("CASCADEUR_MCP_INSTANCE") or "c01")
    add("--scenes", type=_count(0, 100), default=1, help="saved tabs (1)")
    add("--unsaved", type=_count(0, 100), default=0, help="further tabs, never saved (0)")
    add("--frames", type=_count(1, MAX_FRAMES), default=121, help="stored frames (121)")
    add("--rig", choices=STYLES, default="cascy", help="the characters' shape and joints")
    add("--joint-names", type=Path, metavar="FILE", help="a JSON map from body part to joint name")
    add("--stock", action="store_true", help="as the app's sample: one stored frame, and no props")
    add("--characters", type=_count(0, 20), default=1, help="characters in each tab (1)")
    add("--no-props", action="store_true", help="leave out the plain objects and bare joints")
    add("--hook", type=Path, help="an application_started hook to run in place of ours")
    add("--install-dir", type=Path, help="run the event scripts of this install folder")
    add("--user-dir", type=Path, help="follow this folder's settings.json")
    add("--switch", action="append", default=[], metavar="NAME=VALUE", help="see below")
    add("--control", action="store_true", help="answer JSON lines on stdin, and exit at its end")
    add("--journal", type=Path, help="append a JSON line here for each commit, Undo and Redo")
    return parser


def parse(argv: list[str]) -> argparse.Namespace:
    """Check the arguments and apply the switches."""
    parser = _parser()
    options = parser.parse_args(argv)
    if options.stock:
        options.frames, options.no_props = 1, True
        set_switch("bounds", "0-100")
    try:
        for text in options.switch:
            name, _, value = text.partition("=")
            set_switch(name, value)
        options.joint_names = options.joint_names and read_map(options.joint_names)
        blueprint_of(options.rig, options.joint_names, "")
    except ValueError as error:
        parser.error(str(error))
    if not (options.hook or options.install_dir or options.user_dir):
        options.hook = DEFAULT_HOOK
    if options.hook and not options.hook.is_file():
        parser.error(f"the hook {options.hook} is not a file")
    for folder in (
        options.install_dir,
        options.user_dir,
        options.journal and options.journal.parent,
    ):
        if folder and not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return options
