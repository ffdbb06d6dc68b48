"""Which calls a version of Cavalry has."""

from .facts import ARGUMENT_COUNTS, rows

FIRST_VERSIONS = {name: version for version, *names in rows("first_versions") for name in names}


def is_older(version: str, other: str) -> bool:
    """A pre-release, such as 2.5.0-beta.1, counts as its release."""

    def numbers(text: str) -> list[int]:
        parts = text.partition("-")[0].split(".")
        return [*(int(part) for part in parts if part.isdigit()), 0, 0][:3]

    return numbers(version) < numbers(other)


def calls_in(version: str) -> list[str]:
    later = {name for name, first in FIRST_VERSIONS.items() if is_older(version, first)}
    return [name for name in ARGUMENT_COUNTS if name not in later]
