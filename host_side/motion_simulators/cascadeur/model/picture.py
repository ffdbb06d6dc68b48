"""The viewport's camera, and a line drawing of what it sees."""

import io
import math
from dataclasses import dataclass, field

import numpy as np

from ..geometry import Array, basis, unit
from .document import Document

HALF_FIELD_OF_VIEW = math.radians(15)
_NEAR = 1.0


@dataclass
class Camera:
    position: Array = field(default_factory=lambda: np.array([180, 170, 420], np.float32))
    target: Array = field(default_factory=lambda: np.array([0, 88, 0], np.float32))
    perspective: bool = True

    def zoom_to(self, points: Array) -> None:
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        radius = max(float(np.linalg.norm(points - centre, axis=1).max()), _NEAR)
        away = unit(self.position - self.target) * radius / math.sin(HALF_FIELD_OF_VIEW)
        self.position, self.target = (centre + away).astype(np.float32), centre


def draw_png(
    document: Document,
    frame: int,
    label: int,
    camera: Camera,
    size: tuple[int, int],
    controllers: bool,
) -> bytes:
    # Imported here because most runs never draw, and start-up time matters.
    from PIL import Image, ImageDraw

    image = Image.new("RGB", size, (58, 61, 66))
    pen = ImageDraw.Draw(image)
    gaze = (camera.target - camera.position).astype(float)
    axes = basis(gaze, np.array([0.0, 1.0, 0.0]))
    focal = size[1] / 2 / math.tan(HALF_FIELD_OF_VIEW)

    def project(point: Array) -> tuple[float, float] | None:
        depth, up, right = ((point - camera.position) @ axes).tolist()
        if not camera.perspective:
            depth = float(np.linalg.norm(gaze))
        if not depth > _NEAR:
            return None
        return size[0] / 2 + focal * right / depth, size[1] / 2 - focal * up / depth

    def line(start: Array, end: Array, colour: str, width: int) -> None:
        if (a := project(start)) and (b := project(end)):
            pen.line([a, b], colour, width)

    for across in range(-200, 201, 50):
        for along in range(-200, 200, 50):
            line(np.array([across, 0, along]), np.array([across, 0, along + 50]), "#55595f", 1)
            line(np.array([along, 0, across]), np.array([along + 50, 0, across]), "#55595f", 1)
    places = {
        node: node.data["global_position"].read(frame)
        for node in document.nodes.values()
        if "global_position" in node.data
    }
    for node, place in places.items():
        spot = project(place)
        if node.type == "Joint" and node.parent:
            line(places[node.parent], place, "#e8e2d4", max(size[1] // 160, 1))
        elif spot and node.type == "Mesh Object":
            pen.regular_polygon((spot, max(size[1] // 30, 1)), 4, fill="#6f9fd8")
        elif spot and node.type == "Point" and controllers:
            pen.circle(spot, max(size[1] // 180, 1), "#f08a3c")
    pen.text((8, 8), f"Frame: {label}", "white")
    encoded = io.BytesIO()
    image.save(encoded, "PNG")
    return encoded.getvalue()
