"""What tells one version of a file from another."""

import hashlib


def sha256_of(path: str) -> str:
    # As text, Linux builds take only ASCII.
    with open(path.encode(), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_if_readable(path: str) -> str | None:
    try:
        return sha256_of(path)
    except OSError:
        return None
