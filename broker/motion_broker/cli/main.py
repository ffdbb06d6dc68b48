"""Runs one command, and turns whatever ends it into an exit code."""

import errno
import io
import os
import sys
from collections.abc import Sequence

from motion_broker.base.errors import Failure
from motion_broker.cli.parser import COMMANDS, parse

_FAILED = 1
_INTERRUPTED = 130
_OUTPUT_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe has the local code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        try:
            return _run(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except (Failure, OSError, KeyboardInterrupt, BaseExceptionGroup) as raised:
        return _exit_code(raised)


def _run(argv: Sequence[str]) -> int:
    options = parse(argv)

    import logging  # Only now, as --help has no use for it.
    import pkgutil

    logging.basicConfig(level=logging.WARNING, format="motion-broker: %(message)s")
    exit_code: int = pkgutil.resolve_name(COMMANDS[options.command].function)(options)
    return exit_code


def _exit_code(raised: BaseException) -> int:
    """Only a fault of our own keeps its traceback."""
    cause = raised
    while isinstance(cause, BaseExceptionGroup):
        cause = cause.exceptions[0]
    if isinstance(cause, KeyboardInterrupt):
        return _INTERRUPTED
    if isinstance(cause, Failure):
        print(cause, file=sys.stderr)
        return _FAILED
    if not isinstance(cause, OSError):
        raise raised
    # Python would try again to write what is left, on its way out.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Windows reports a closed pipe as an invalid argument.
    if cause.errno in (errno.EPIPE, errno.EINVAL) and cause.filename is None:
        return _OUTPUT_CLOSED
    print(f"FILESYSTEM_ERROR: {cause}. Check the path and the free space.", file=sys.stderr)
    return _FAILED
