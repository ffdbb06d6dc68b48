"""What the app holds of an asset's file. It reads one when it loads or reloads it."""

from pathlib import Path

from .nodes import Node
from .scene import Scene

_SUFFIXES = {
    "audio": ".aac .aif .aiff .caf .mp3 .wav",
    "image": ".exr .gif .jpeg .jpg .png .psd .webp",
    "movie": ".mov .mp4 .webm",
    "spreadsheet": ".csv .xlsx",
    "svg": ".svg",
}
_TYPES = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def type_of(file: str) -> str:
    return _TYPES.get(Path(file).suffix.lower(), "unknown")


def read_file(asset: Node) -> None:
    """A missing file holds nothing, and movies and sounds are not read."""
    try:
        plays = type_of(asset.file) in ("audio", "movie")
        asset.content = b"" if plays else Path(asset.file).read_bytes()
    except (OSError, ValueError):
        asset.content = b""


def content_of(scene: Scene, asset: Node) -> bytes:
    if asset.content is None or scene.switches.assets_follow_files:
        read_file(asset)
    return asset.content or b""
