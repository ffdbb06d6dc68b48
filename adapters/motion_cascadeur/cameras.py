"""The cameras that Cascadeur's pictures and trajectories share."""

from typing import Annotated, Any, Literal

from msgspec import Meta

View = Literal["front", "back", "left", "right", "top", "three_quarter"]
FixedCamera = Literal[View, "artist"]
Size = Annotated[
    list[Annotated[int, Meta(ge=64, le=4096)]],
    Meta(min_length=2, max_length=2),
]

# From the subject to the camera. A character at rest faces +Z, with its left at +X.
DIRECTIONS = {
    "front": (0, 0, 1),
    "back": (0, 0, -1),
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "top": (0, 1, 0.001),  # The app's camera has no roll, so it cannot look straight down.
    "three_quarter": (0.7, 0, 1),
}


def with_fixed_camera(arguments: dict[str, Any]) -> dict[str, Any]:
    """The host knows no presets. To it, no `direction` means the artist's camera."""
    own = {"size": [960, 540], **arguments}
    camera = own.pop("camera", "three_quarter")
    return own | {"direction": DIRECTIONS.get(camera)}
