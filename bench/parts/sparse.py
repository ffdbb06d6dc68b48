"""Calls 5 to 30 seconds apart, as agents make them."""

import time

from bench.baselines import peer
from bench.harness.studio import Studio
from bench.measure import interleave, warm_up
from bench.parts.latency import latency_row, small_calls
from bench.report import Bench, Target


def run(studio: Studio, bench: Bench) -> None:
    cavalry, cascadeur = small_calls(studio)
    pairs = {
        "Cavalry": (cavalry, peer(studio, "fastest-cavalry")),
        "Cascadeur": (cascadeur, peer(studio, "fastest-cascadeur")),
    }
    # Each app gets a broker of its own, so that neither call finds it warmed by the other.
    cascadeur.client = studio.broker()
    subjects = [subject for pair in pairs.values() for subject in pair]
    warm_up(subjects)
    for number in bench.rounds(20, "Calls 5 to 30 s apart"):
        time.sleep(bench.chance.uniform(5, 28))
        interleave(subjects, [number], bench.chance, pause_s=(0.1, 0.25))
    bench.tables["Calls 5 to 30 s apart"] = [latency_row(subject) for subject in subjects]
    for app, (ours, fastest) in pairs.items():
        measure = f"{app} p50 at 5 to 30 s apart, faster than the fastest peer"
        bench.targets.append(Target(measure, fastest.p50 / ours.p50, at_least=2))
