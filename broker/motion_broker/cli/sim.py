"""`motion-broker sim`: finds a simulator and runs it, loading nothing else of the broker."""

from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import EntryPoints, distributions, entry_points, requires

from motion_broker.base.errors import Refusal


def sim(options: Namespace) -> int:
    try:
        exit_code: int = find_simulators(options.app)[options.app].load()(options.options)
    except ModuleNotFoundError:
        require_libraries()
        raise
    return exit_code


def find_simulators(including: str | None) -> EntryPoints:
    found = entry_points(group="motion_broker.simulators")
    if including is not None and including not in found.names:
        names = ", ".join(sorted(found.names))
        raise Refusal("INVALID_PARAMS", f"No simulator is called {including}. Use: {names}.")
    return found


def require_libraries() -> None:
    if missing := [name for name in _libraries_of_extra("sim") if not _is_installed(name)]:
        raise Refusal(
            "SIMULATORS_NOT_INSTALLED",
            f"The simulators need {', '.join(missing)}. Install motion-broker again with its `sim` "
            "extra, for example: uv tool install --reinstall '.[sim]'. On an Intel Mac or Windows "
            "on Arm, that compiles quickjs-ng, so first install a C compiler (`xcode-select "
            "--install`, or Visual Studio's Build Tools). Your real apps need none of this.",
        )


def _libraries_of_extra(extra: str) -> Iterator[str]:
    from packaging.requirements import Requirement  # It would slow the start of a plain `serve`.

    for library in map(Requirement, requires("motion-broker") or ()):
        marker = library.marker
        if marker and marker.evaluate({"extra": extra}) and not marker.evaluate({"extra": ""}):
            yield library.name


def _is_installed(library: str) -> bool:
    return any(distributions(name=library))
