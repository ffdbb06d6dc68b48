"""What tells one file, or one version of it, from another."""

import hashlib
import os


def sha256_of(path: str) -> str:
    # As text, Linux builds take only ASCII.
    with open(path.encode(), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_if_readable(path: str) -> str | None:
    try:
        return sha256_of(path)
    except OSError:
        return None


def is_same_file(one: str, other: str) -> bool:
    try:
        # As text, Linux builds take only ASCII.
        return os.path.samefile(one.encode(), other.encode())
    except OSError:
        return False
