"""An agent builds, checks and renders a scene, in five calls of the official MCP client."""

import base64
import io
import json

import PIL.Image
import PIL.ImageChops
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

ORANGE, BLUE = (255, 136, 0), (0, 0, 255)
TITLE = {"text": "Sunflower", "fontSize": 60, "fill": "#00f"}
BUILD = [
    {"op": "set", "layer": "Composition 1", "values": {"resolution": [960, 540], "endFrame": 20}},
    {"op": "create", "type": "ellipse", "name": "Seed", "values": {"generator.radius": 6}},
    {"op": "set", "layer": "Seed", "values": {"fill": "#ff8800"}},
    {"op": "create", "type": "duplicator", "name": "Head"},
    {"op": "connect", "from": "Seed", "to": "Head", "toAttr": "shapes"},
    {"op": "generator", "layer": "Head", "type": "fibonacci", "values": {"generator.radius": 120}},
    {"op": "create", "type": "random", "name": "Scatter", "values": {"separateChannels": True}},
    {"op": "key", "layer": "Scatter", "frame": 10, "values": {"maximum": 0}},
    {"op": "key", "layer": "Scatter", "frame": 20, "values": {"maximum": 90}},
    {"op": "connect", "from": "Scatter", "to": "Head", "toAttr": "shapePosition"},
    {"op": "create", "type": "textShape", "name": "Title", "values": TITLE},
    {
        "op": "key",
        "layer": "Title",
        "frame": 0,
        "values": {"position": [-400, -170]},
        "easing": "SlowIn",
    },
    {"op": "key", "layer": "Title", "frame": 20, "values": {"position": [0, -170]}},
]


def patch_of(colour, picture):
    """The box around all pixels of a colour."""
    distance = PIL.ImageChops.difference(picture, PIL.Image.new("RGB", picture.size, colour))
    return distance.convert("L").point(lambda level: level < 8).getbbox()


@pytest.mark.parametrize("route", [(), ("--no-resident",)], ids=["resident", "stallion"])
async def test_a_duplicator_and_a_title_from_nothing_to_a_render(studio, route):
    studio.cavalry(*route)
    program, *arguments = (*studio.command, "serve", "--app", "cavalry")
    server = StdioServerParameters(command=program, args=arguments, env=studio.environ)

    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()

        async def call(tool, **arguments):
            result = await session.call_tool(tool, {**arguments, "timeout_s": 120})
            assert not result.is_error, result.content
            return result.content[0]

        await call("cavalry_edit", ops=BUILD)
        shots = [await call("cavalry_render_frame", frame=f, scale=1) for f in (0, 10, 20)]
        rendered = await call("cavalry_render", path=str(studio.root / "sunflower.png"))

    previews = [PIL.Image.open(io.BytesIO(base64.b64decode(s.data))).convert("RGB") for s in shots]
    start, middle, end = (patch_of(BLUE, picture)[0] for picture in previews)
    assert end - start == pytest.approx(400, abs=2)
    assert 0 < middle - start < 150, "a slow start covers well under half the way in half the time"

    calm, still_calm, scattered = (patch_of(ORANGE, picture) for picture in previews)
    assert calm == still_calm
    assert calm[2] - calm[0] == pytest.approx(2 * 120, abs=25)
    assert scattered[2] > calm[2] + 20

    frames = sorted(studio.root.glob("sunflower*.png"))
    assert len(frames) == 21
    assert frames[0].name in json.dumps(json.loads(rendered.text))
    assert PIL.Image.open(frames[20]).convert("RGB").tobytes() == previews[2].tobytes()
