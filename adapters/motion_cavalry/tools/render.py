"""Final output, through Cavalry's Render Queue."""

from typing import Annotated, Any

from msgspec import Meta

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.paths import PathText
from motion_broker.tools.declaration import Write
from motion_cavalry.arguments import PATHS
from motion_cavalry.versions import Binding, read_versions

SINGLE_FILES = {
    ".mp4": "renderMP4",
    ".mov": "renderProRes",
    ".webm": "renderWebM",
    ".gif": "renderGIF",
    ".apng": "renderAPNG",
    ".json": "renderLottie",
}
SEQUENCES = {".png": "renderPNG", ".jpg": "renderJPEG", ".jpeg": "renderJPEG", ".svg": "renderSVG"}
_OPAQUE = (".mp4", ".jpg", ".jpeg")


class CavalryRender(Write):
    """Render a comp to files. The path's suffix picks the format: .mp4, .mov (ProRes, silent),
    .webm, .gif, .apng, .json (Lottie), or a .png, .jpg or .svg sequence (name.00000.png). start
    and end are inclusive; the default is the whole comp. A long render goes on after the call."""

    title = "Render a Cavalry comp"
    makes_files = True
    unchanged_check = "is_as_rendered"
    while_running = "Cavalry is still rendering, and the outcome will list the verified files."

    path: PathText
    comp: str | None = None
    start: int | None = None
    end: int | None = None
    scale: Annotated[float, Meta(ge=0.01, le=4)] = 1
    overwrite: bool = False
    alpha: bool | None = None
    data: PathText | None = None
    bind: Annotated[list[Binding], Meta(max_length=200)] | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        path = PATHS.output_file("path", self.path, home.root)
        formats = SINGLE_FILES | SEQUENCES
        suffix = PATHS.require_suffix("path", path, formats)
        if self.alpha and suffix in _OPAQUE:
            message = f"A {suffix} file has no alpha. Use .mov, .webm, .apng or .png."
            raise Refusal("INVALID_PARAMS", message)
        arguments = arguments | {
            "path": path.as_posix(),
            "format": formats[suffix],
            "is_sequence": suffix in SEQUENCES,
            "is_opaque": suffix in _OPAQUE,
        }
        if self.data and self.bind:
            return arguments | read_versions(self.data, self.bind, path, home.root)
        if self.data or self.bind:
            message = "Give `data`, a CSV file, together with `bind`: [{layer, attr, column}]."
            raise Refusal("INVALID_PARAMS", message)
        return arguments
