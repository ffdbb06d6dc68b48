"""A motion designer's jobs, from an empty scene to the files, through MCP and with no script.

Each job is a plain function of a client and a folder, so that its calls and text can be counted.
"""

import io
import json
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest

from tests.sampling import sampled

WHITE, ORANGE, PINK, BLUE = (255, 255, 255), (255, 136, 0), (255, 0, 102), (0, 102, 204)
MINT, TEAL = (0, 200, 150), (0, 128, 128)
CENTRED = {"horizontalAlignment": "Centre", "verticalAlignment": "Middle", "autoWidth": True}
GREETINGS = {
    "en": "Welcome",
    "de": "Herzlich willkommen bei uns",
    "fr": "Bienvenue, amis",
    "es": "¡Bienvenido!",
    "ru": "Привет",
    "el": "Καλώς ήρθατε",
    "pl": "Cześć",
    "tr": "Hoş geldiniz",
    "ja": "ようこそ",
    "ko": "환영합니다",
    "ar": "أهلاً وسهلاً",
    "he": "שלום",
}


def comp(name, resolution, end):
    values = {"resolution": resolution, "fps": 24, "endFrame": end}
    return {"op": "comp", "name": name, "values": values}


def create(kind, name, values):
    return {"op": "create", "type": kind, "name": name, "values": values}


def move(layer, attr, values_by_frame, easing):
    return [
        {"op": "key", "layer": layer, "frame": frame, "values": {attr: value}, "easing": easing}
        for frame, value in values_by_frame.items()
    ]


def edit(client, *ops, **arguments):
    return client.ok("cavalry_edit", ops=ops, **arguments).data


def findings(client, **arguments):
    return client.ok("cavalry_check", **arguments).data["findings"]


def pixels(source):
    with PIL.Image.open(source) as picture:
        return np.asarray(picture.convert("RGB"), int)


def look(client, frame, **arguments):
    shot = client.ok("cavalry_render_frame", frame=frame, scale=1, **arguments)
    return pixels(io.BytesIO(shot.picture))


def near(picture, colour, within=40):
    return np.abs(picture - colour).max(axis=-1) <= within


def box(mask):
    """Left, top, right and bottom; the last two lie just outside."""
    return PIL.Image.fromarray(mask).getbbox()


LOGO = [
    comp("Logo", [640, 360], 39),
    create(
        "rectangle",
        "Back",
        {"generator.dimensions": [640, 360], "fill": "radial-gradient(circle, #1b2a4a, #05070f)"},
    ),
    create(
        "path",
        "Ring",
        {
            "d": "M0-80A80 80 0 1 1 0 80A80 80 0 1 1 0-80",
            "position": [0, 30],
            "stroke": "linear-gradient(to right, #ff8800, #ff0066)",
            "stroke.width": 12,
        },
    ),
    create("path", "Peak", {"d": "M-50 35L0-40 50 35z", "fill": "#06c", "position": [0, 30]}),
    create("text", "Name", {"text": "SUMMIT", "fontSize": 44, "fill": "white", **CENTRED}),
    *move("Ring", "trim", {0: 0, 20: 100}, "cubic-bezier(0.65, 0, 0.35, 1)"),
    *move("Peak", "scale", {12: 0, 26: 1}, "cubic-bezier(0.34, 1.56, 0.64, 1)"),
    *move("Name", "position", {20: [0, -260], 34: [0, -110]}, "cubic-bezier(0.16, 1, 0.3, 1)"),
    {"op": "marker", "frame": 34, "name": "Hold"},
]
RING_LEFT, RING_RIGHT = (150, 240), (150, 400)

BAR = {"generator.dimensions": [360, 64], "position": [-110, -110]}
BAR_AREA = np.s_[258:322, 30:390]
LOWER_THIRD = [
    comp("Third", [640, 360], 60),
    create("rectangle", "Bar", BAR | {"fill": "#06c", "filter": "drop-shadow(0 8px 8px #000a)"}),
    create("text", "Who", {"text": "Ada Lovelace", "fontSize": 36, "fill": "#f80", **CENTRED}),
    {"op": "set", "layer": "Who", "values": {"position": BAR["position"]}},
    create("rectangle", "Window", BAR),
    {"op": "mask", "layer": "Who", "from": "Window"},
    *move("Bar", "position.x", {0: -540, 10: -110}, "ease-out"),
    {
        "op": "stagger",
        "layer": "Who",
        "frame": 10,
        "duration": 8,
        "delay": 1,
        "values": {"position": [0, -60]},
    },
]


def logo_reveal(client, folder):
    edit(client, *LOGO)
    half, bounce, end = (look(client, frame) for frame in (10, 20, 39))

    assert near(half, PINK)[RING_RIGHT] and not near(half, ORANGE).any()
    assert near(end, PINK)[RING_RIGHT] and near(end, ORANGE)[RING_LEFT]
    assert end[180, 200].sum() > end[2, 2].sum() + 30, "the background is lit from its middle"
    peak = near(end, BLUE)
    assert box(peak) == pytest.approx((270, 110, 370, 185), abs=2)
    assert peak[115].sum() < peak[180].sum(), "SVG's y runs down"
    assert near(bounce, BLUE).sum() > 1.1 * peak.sum(), "the easing overshoots"
    assert not near(bounce, WHITE).any() and near(end, WHITE)[270:310].any()
    assert findings(client) == []


def lower_third(client, folder):
    edit(client, *LOWER_THIRD)
    start, rising, end = (look(client, frame) for frame in (0, 20, 40))

    assert near(start, WHITE, 0).all()
    assert box(near(end, BLUE)) == (30, 258, 390, 322)
    assert end[326, 200].max() < 200 < end[250, 200].min(), "the shadow falls downward"
    some, whole = near(rising, ORANGE), near(end, ORANGE)
    assert box(some)[0] == box(whole)[0] and box(some)[2] < box(whole)[2] - 20
    assert box(some)[3] == 322, "the mask cuts the letters that are still rising"
    assert findings(client) == []


def looping_loader(client, folder):
    arc = {"generator.radius": 35, "fill": "none", "stroke": "#f80", "stroke.width": 8}
    edit(
        client,
        comp("Loader", [100, 100], 11),
        create("ellipse", "Arc", arc | {"trim": [0, 30]}),
        create("ellipse", "Dot", {"generator.radius": 16, "fill": "#06c"}),
        *move("Arc", "rotation", {0: 0, 12: -270}, "Linear"),
        *move("Dot", "scale", {0: 0.5, 6: 1, 12: 0.5}, "ease-in-out"),
    )
    assert [(one["kind"], one["name"]) for one in findings(client, loop=True)] == [
        ("loop_seam", "Arc")
    ]
    edit(client, *move("Arc", "rotation", {12: -360}, "Linear"))
    assert findings(client, loop=True) == []
    lottie = client.ok("cavalry_render", path=str(folder / "loader.json")).data
    client.ok("cavalry_render", path=str(folder / "loader.apng"), alpha=True)

    assert lottie["dropped"] == []
    animation = json.loads((folder / "loader.json").read_bytes())
    assert [animation[field] for field in ("w", "h", "fr")] == [100, 100, 24]
    with PIL.Image.open(folder / "loader.apng") as film:
        frames = [
            np.asarray(frame.convert("RGBA"), int) for frame in PIL.ImageSequence.Iterator(film)
        ]
    assert len(frames) == 12 and all(frame[0, 0, 3] == 0 for frame in frames)
    *steps, seam = np.abs(np.diff([*frames, frames[0]], axis=0))[..., 3].sum(axis=(1, 2))
    assert 0.8 * min(steps) < seam < 1.2 * max(steps)


def clients_revisions(client, folder):
    edit(client, *LOGO)
    half, end = look(client, 10), look(client, 39)
    edit(client, {"op": "retime", "comp": "Logo", "scale": 2})
    assert near(look(client, 20), half, 8).all()

    recolour = edit(client, {"op": "replace", "what": "color", "from": "#f80", "to": "#00c896"})
    reword = edit(
        client,
        {"op": "replace", "what": "text", "from": "SUMMIT", "to": "SUMMIT LABS"},
        {"op": "replace", "what": "font", "from": "Lato", "to": "Arial"},
    )
    assert [(hit["name"], hit["attr"]) for hit in reword["hits"]] == [
        ("Name", "text"),
        ("Name", "font"),
    ]
    assert near(look(client, 79), MINT)[RING_LEFT]

    client.ok("undo_edit", edit=recolour["request_id"])
    wide = look(client, 79)
    assert near(wide, end, 8)[:250].all(), "the old colour is back"
    assert box(near(wide, WHITE))[2] > box(near(end, WHITE))[2] + 30, "the new words stay"

    edit(client, {"op": "reframe", "resolution": [360, 640], "name": "Story"})
    assert findings(client) == findings(client, comp="Story") == []
    story = look(client, 79, comp="Story")
    left, _, right, _ = box(near(story, WHITE))
    assert story.shape[:2] == (640, 360) and near(story, ORANGE).any()
    assert 60 < left < right < 300, "the background fills the frame, and the name is inside it"


def chart_from_a_sheet(client, folder):
    sheet = folder / "Umsatz.csv"
    rows = ["Umsatz;;", "frame;Nord;Süd", "0;10;10", "", "10;120,0;59,9", ";;", "20;200;240,1"]
    sheet.write_text("\n".join(rows), encoding="utf-8-sig")
    _, *regions = client.ok("cavalry_import", path=str(sheet)).data["columns"]
    ops = [comp("Chart", [320, 320], 24)]
    for region, x, colour in zip(regions, (-50, 50), ("teal", "#f80"), strict=True):
        bar = {"d": "M-30 0V-1H30V0Z", "position": [x, -140], "fill": colour}
        keys = {"op": "key", "layer": region, "file": str(sheet), "columns": {"scale.y": region}}
        ops += [create("path", region, bar), keys]
    edit(client, *ops)

    for frame, north, south in [(10, 120, 60), (15, 160, 150), (24, 200, 240)]:
        chart = look(client, frame)
        assert box(near(chart, TEAL)) == (80, 300 - north, 140, 300)
        assert box(near(chart, ORANGE)) == (180, 300 - south, 240, 300)
    assert findings(client) == []


def twelve_languages(client, folder):
    sheet = folder / "greetings.csv"
    rows = [f'{language},"{words}"' for language, words in GREETINGS.items()]
    sheet.write_text("\n".join(["language,words", *rows]), encoding="utf-8")
    edit(client, *LOWER_THIRD)
    before = look(client, 50)
    rendered = client.ok(
        "cavalry_render",
        path=str(folder / "{language}.png"),
        start=50,
        end=50,
        data=str(sheet),
        bind=[{"layer": "Who", "attr": "text", "column": "words"}],
        timeout_s=110,
    ).data

    assert [Path(file).name[:2] for file in rendered["files"]] == list(GREETINGS)
    inks = [near(pixels(file), ORANGE)[BAR_AREA] for file in rendered["files"]]
    assert all(ink.any() for ink in inks)
    # A machine without fonts for the last four scripts draws the same box for each letter.
    assert len({ink.tobytes() for ink in inks[:8]}) == 8
    assert [(one["row"], one["kind"]) for one in rendered["findings"]] == [(3, "text_overflow")]
    assert "not_simulated" not in rendered
    assert (look(client, 50) == before).all() and findings(client) == []


JOBS = [
    logo_reveal,
    lower_third,
    looping_loader,
    clients_revisions,
    chart_from_a_sheet,
    twelve_languages,
]


@pytest.mark.parametrize("job", sampled(JOBS, [logo_reveal]))
def test_a_whole_job_needs_no_script(open_desk, tmp_path, job):
    job(open_desk().broker, tmp_path)
