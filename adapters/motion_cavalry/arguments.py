"""Kinds of argument that several tools take."""

from typing import Annotated

from msgspec import Meta

from motion_broker.base.paths import PathPolicy

LAST_FRAME = 1_000_000
Frame = Annotated[int, Meta(ge=-LAST_FRAME, le=LAST_FRAME)]
Offset = Annotated[int, Meta(ge=0)]

# The codes are those that the host gives when it meets the same problem.
PATHS = PathPolicy(
    wrong_suffix="UNSUPPORTED_FILE",
    folder_in_the_way="FILE_EXISTS",
    file_in_the_way="FILESYSTEM_ERROR",
    inside_home="UNSAFE_PATH",
    open_in_home=("restored",),
)
