"""`motion-broker sim`."""

from argparse import Namespace

from broker.simulation import simulator_main


def run(options: Namespace) -> int:
    return simulator_main(options.app)(options.options)
