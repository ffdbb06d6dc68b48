"""Small calls at random moments, against the baselines."""

from bench.baselines import cavalry_write_floor, floor, peer
from bench.harness.studio import Studio
from bench.measure import Subject, interleave, warm_up
from bench.report import Bench, Row, Target


def small_calls(studio: Studio) -> tuple[Subject, Subject]:
    """A broker with both apps, and a call to each that gives the app next to nothing to do."""
    studio.cavalry(tick_ms=1000)
    studio.cascadeur()
    broker = studio.broker()
    script = {"code": "api.getFrame()"}
    return (
        Subject(
            "Cavalry: cavalry_execute_script (a write)", broker, "cavalry_execute_script", script
        ),
        Subject("Cascadeur: get_current_frame", broker, "get_current_frame"),
    )


def latency_row(subject: Subject) -> Row:
    times = {"Calls": len(subject.results), "p50 ms": subject.p50, "p99 ms": subject.p99}
    return {"Call": subject.label, **times, **subject.split_ms()}


def run(studio: Studio, bench: Bench) -> None:
    cavalry, cascadeur = small_calls(studio)
    cube = {"object": "Cube", "frame": 0}
    read = Subject("Cascadeur: get_transform", cascadeur.client, "get_transform", cube)
    write = Subject(
        "Cascadeur: set_transform",
        cascadeur.client,
        "set_transform",
        lambda: cube | {"position": [bench.chance.uniform(-99, 99) for _ in range(3)]},
    )
    scene = Subject("Cavalry: cavalry_get_scene", cavalry.client, "cavalry_get_scene")
    least, least_write = floor(studio), cavalry_write_floor(studio)
    rivals = {
        "Cavalry": (
            cavalry,
            peer(studio, "fastest-cavalry"),
            peer(studio, "cavalry-claude-bridge", 10),
            100,
        ),
        "Cascadeur": (
            cascadeur,
            peer(studio, "fastest-cascadeur"),
            peer(studio, "cascadeur-mcp", 5),
            20,
        ),
    }
    subjects = [
        cavalry,
        scene,
        cascadeur,
        read,
        write,
        least,
        floor(studio, bare=True),
        least_write,
    ]
    subjects += [baseline for _, *baselines, _ in rivals.values() for baseline in baselines]
    warm_up(subjects)
    interleave(subjects, bench.rounds(300, "Small calls at random moments"), bench.chance)

    bench.tables["Small calls at random moments"] = [latency_row(subject) for subject in subjects]
    bench.curves = {subject.label: subject.times_ms for subject in subjects}
    for app, (ours, fastest, replaced, times) in rivals.items():
        bench.targets += [
            Target(f"{app} p50, faster than the fastest peer", fastest.p50 / ours.p50, at_least=3),
            Target(
                f"{app} p50, faster than {replaced.label}", replaced.p50 / ours.p50, at_least=times
            ),
            Target(f"{app} p50, against the floor", ours.p50 / least.p50, at_most=1.5),
            Target(f"{app} p99, faster than the fastest peer", fastest.p99 / ours.p99, at_least=2),
        ]
    ratio = write.p50_without_host() / read.p50_without_host()
    bench.targets.append(
        Target("set_transform against get_transform, host time aside", ratio, at_most=1.3)
    )
