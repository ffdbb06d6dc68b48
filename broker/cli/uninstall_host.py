"""`motion-broker uninstall-host`."""

from argparse import Namespace

from broker.cli import install_host


def run(options: Namespace) -> int:
    return install_host.run(options, removing=True)
