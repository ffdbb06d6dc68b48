"""Whether a file is whole, told by reading all of it and not by the product's own checks."""

import json
import zipfile
from pathlib import Path

from PIL import Image, ImageSequence


def is_whole(path: Path) -> bool:
    try:
        content = path.read_bytes()
        if path.suffix == ".cv":
            return "nodes" in json.loads(content)
        if path.suffix == ".fbx":
            return b"\nTakes:" in content and content.count(b"{") == content.count(b"}")
        if path.suffix == ".casc":
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
        with Image.open(path) as image:
            return all(frame.load() for frame in ImageSequence.Iterator(image)) and (
                content.endswith(b";")
            )
    except (OSError, ValueError, IndexError, zipfile.BadZipFile):
        return False
