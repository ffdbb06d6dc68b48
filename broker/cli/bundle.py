"""`motion-broker bundle`."""

from argparse import Namespace

from broker.install.bundle import build
from broker.install.places import typed_path
from broker.install.plan import file_errors


def run(options: Namespace) -> int:
    with file_errors():
        print(build(typed_path(options.out)))
    return 0
