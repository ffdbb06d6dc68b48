"""Versions from a sheet, the formats with alpha, Lottie, and cancelled renders."""

import json
from contextlib import contextmanager
from pathlib import Path

import av
import pytest
from PIL import Image

from bench.harness.studio import until
from tests.cavalry.test_check import keys, make, mask, text
from tests.cavalry.test_render import RENDER, listing
from tests.sampling import sampled

CARD = (
    {"op": "comp", "values": {"resolution": [160, 80], "endFrame": 2}},
    make("rectangle", "Plate", generator_dimensions=[40, 40], position=[-50, 0], fill="#000"),
    text("Title", fontSize=24),
)
BIND = [
    {"layer": "Title", "attr": "text", "column": "title"},
    {"layer": "Plate", "attr": "fill", "column": "colour"},
]
SHEET = "name,title,colour\nen,Hello,red\nde,Hallo,#00f\nfr,Salut,\n"


@pytest.fixture
def versions(desk, tmp_path):
    """Gives the arguments of a render of this sheet."""
    desk.edit(*CARD)

    def arguments(sheet=SHEET, path="out/{name}.apng", **more):
        (tmp_path / "rows.csv").write_text(sheet, encoding="utf-8")
        data = str(tmp_path / "rows.csv")
        return {"path": f"{tmp_path}/{path}", "data": data, "bind": BIND, **more}

    return arguments


def pixel(path, place=(30, 40)):
    with Image.open(path) as picture:
        return picture.convert("RGBA").getpixel(place)


def during_render(desk, code, nth=1):
    """The artist acts once, while the nth render runs."""
    desk.switch("render_frame_ms", 5)
    desk.artist(
        "var seen = new Set(); var meddler = new api.Timer({onTimeout() {"
        "  for (const item of api.getRenderQueueItems()) seen.add(api.get(item, 'filePath'));"
        f" if (seen.size === {nth}) {{ meddler.stop(); {code} }}"
        "}}); meddler.setInterval(1); meddler.start()"
    )


def test_twelve_versions_take_one_call_and_leave_the_scene_as_it_was(desk, versions, tmp_path):
    rows = "".join(f"v{n};Nr. {n};#{20 * n:02x}0000;{n},5\n" for n in range(12))
    size = {"layer": "Title", "attr": "position.y", "column": "y"}
    call = versions(f"\ufeffname;title;colour;y\n{rows}", bind=[*BIND, size])
    before = desk.dump()
    result = desk.ok(RENDER, **call).data
    assert [pixel(file) for file in result["files"]] == [(20 * n, 0, 0, 255) for n in range(12)]
    assert listing(tmp_path / "out") == sorted(f"v{n}.apng" for n in range(12))
    assert (result["versions"], "warning" in result, desk.dump()) == (12, False, before)


def test_each_row_starts_from_the_scenes_own_values(desk, versions):
    sheet = 'name,title,colour\na,x,"linear-gradient(red, blue)"\nb,x,\nc,x,lime\n'
    before = desk.dump()
    shaded, plain, green = desk.ok(RENDER, **versions(sheet)).data["files"]
    assert (pixel(plain), pixel(green)) == ((0, 0, 0, 255), (0, 255, 0, 255))
    assert pixel(shaded, (30, 22))[0] > 200 and desk.dump() == before


def test_a_rows_text_stays_text_and_its_file_stays_in_the_folder(desk, versions, tmp_path):
    names = ["../up", "..", "/etc/x", "C:\\x", "CON", "{title}"]
    titles = ["007", "7", "1.50", "1.5", "true", "');api.newScene();('"]
    rows = "".join(f"{name},{title},red\n" for name, title in zip(names, titles, strict=True))
    call = versions(f"name,title,colour\n{rows}", path="out/{name}/{name}.gif", end=0)
    result = desk.ok(RENDER, **call).data
    assert {Path(file).resolve().parents[1] for file in result["files"]} == {tmp_path / "out"}
    assert len(list(tmp_path.glob("out/*/*.gif"))) == 6 and "identical" not in result
    assert (listing(tmp_path), desk.names()) == (["out", "rows.csv"], ["Plate", "Title"])


@pytest.mark.parametrize("suffix", sampled(["mp4", "webm", "png"], ["webm"]))
def test_identical_versions_are_named(desk, versions, suffix):
    sheet = "name,title,colour\na,Hi,red\nb,Ho,red\nc,Hi,#f00\n"
    result = desk.ok(RENDER, **versions(sheet, path=f"{{name}}.{suffix}", end=1)).data
    assert [[Path(file).name[0] for file in twins] for twins in result["identical"]] == [["a", "c"]]
    assert "identical" in result["warning"]


def test_a_bad_sheet_is_refused_before_any_change(desk, versions, tmp_path):
    def refusal(*sheet, **more):
        return desk.refused(RENDER, **versions(*sheet, **more))["message"]

    edits = desk.cavalry.control("stats")["edit_calls"]
    assert "no column `colour`" in refusal("name,title,color\na,b,red\n")
    assert "no column `lang`" in refusal(path="{lang}.gif")
    assert "rows 2 and 3" in refusal("name,title,colour\nEN,a,red\nen,b,red\n")
    assert "rows 2 and 3" in refusal(path="same.gif")
    assert "Row 5, column `colour`" in refusal(SHEET + "it,Ciao,rosso\n")
    assert "row 2, column `name`" in refusal("name,title,colour\n,a,red\n")
    assert "Titel" in refusal(bind=[BIND[0] | {"layer": "Titel"}])
    assert "twice" in refusal(bind=[BIND[0], BIND[0]])
    assert "together" in refusal(bind=[])
    assert (desk.cavalry.control("stats")["edit_calls"], listing(tmp_path)) == (edits, ["rows.csv"])


@pytest.mark.parametrize(
    "fault", [{"name": "addRenderQueueItem", "nth": 3}, {"name": "set", "nth": 7}]
)
def test_a_failure_in_a_later_row_puts_the_scene_back(desk, versions, tmp_path, fault):
    before, call = desk.dump(), versions()
    desk.cavalry.control("fail_native", **fault)
    assert desk.call(RENDER, **call).state == "rolled_back"
    assert (desk.dump(), listing(tmp_path / "out")) == (before, [])


def test_a_scene_that_cannot_be_put_back_is_not_called_restored(desk, versions):
    call = versions("name,title\na,Hi\n", bind=BIND[:1])
    desk.cavalry.control("fail_native", name="set", nth=3, count=99, mode="ignore")
    result = desk.call(RENDER, **call)
    assert result.state == "recovery_required" and "textShape#1.text" in result.text


def test_what_the_artist_does_during_the_versions_stays(desk, versions):
    call = versions()
    during_render(desk, "api.set('textShape#1', {'position.y': 9}); api.create('null', 'Theirs')")
    desk.ok(RENDER, **call)
    title = "[api.get('textShape#1', 'text').text, api.get('textShape#1', 'position.y')]"
    assert (desk.artist(title), desk.names()) == (["Sale", 9], ["Plate", "Theirs", "Title"])


def test_another_scene_that_is_opened_meanwhile_is_left_alone(desk, versions):
    call = versions()
    during_render(desk, "api.newScene(); api.set(api.create('textShape'), {text: 'Theirs'})")
    assert desk.call(RENDER, **call).state == "failed"
    assert desk.artist("api.get('textShape#1', 'text').text") == "Theirs"


@contextmanager
def held_render(desk, gate, nth=1):
    """The nth render from now does not end before this block does."""
    during_render(desk, f"while (!api.filePathExists('{gate.as_posix()}'));", nth)
    try:
        yield
    finally:
        gate.touch()


@pytest.mark.parametrize("request_id", sampled([None, "film"], ["film"]))
def test_cancelled_versions_replace_nothing_and_a_retry_finishes_them(
    desk, versions, tmp_path, request_id
):
    call = versions(overwrite=True, request_id=request_id and f"{request_id} {tmp_path}"[-150:])
    (out := tmp_path / "out").mkdir()
    (out / "en.apng").write_text("approved")
    before, renders = desk.dump(), desk.native_calls()["render"]
    params = {"name": RENDER, "arguments": call, "_meta": {"progressToken": str(tmp_path)}}
    desk.broker.notifications.clear()
    with held_render(desk, tmp_path / "gate", nth=2):
        pending = desk.broker.request("tools/call", params)
        until(lambda: "version 2 of 3" in json.dumps(desk.broker.notifications))
        desk.broker.cancel(pending)
        [write] = desk.ok("get_outcome", limit=1).data["outcomes"]
    outcome = desk.ok("get_outcome", request_id=write["request_id"], wait_s=60).data
    assert (outcome["execution_state"], outcome["error"]["code"]) == ("rolled_back", "CANCELLED")
    assert ((out / "en.apng").read_text(), desk.dump()) == ("approved", before)
    assert len(list(out.glob("motion-broker-rendering-*/*/*.png"))) == 2
    assert desk.ok(RENDER, **call).data["resumed"] is True
    assert listing(out) == ["de.apng", "en.apng", "fr.apng"]
    assert (pixel(out / "en.apng"), desk.native_calls()["render"]) == (
        (255, 0, 0, 255),
        renders + 3,
    )


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_cancelled_renders_output_serves_only_the_same_scene(desk, tmp_path, is_changed):
    desk.edit(*CARD)
    path, renders = tmp_path / "out" / "film.gif", desk.native_calls()["render"]
    with held_render(desk, tmp_path / "gate"):
        pending = desk.broker.start(RENDER, path=str(path))
        until(lambda: list(tmp_path.glob("out/*/*.gif")))
        desk.broker.cancel(pending)
        desk.ok("get_outcome")
    if is_changed:
        desk.edit({"op": "set", "layer": "Plate", "values": {"fill": "red"}})
        assert not path.exists()
    desk.ok(RENDER, path=str(path))
    assert (listing(path.parent), pixel(path)[0]) == (["film.gif"], 255 * is_changed)
    assert desk.native_calls()["render"] == renders + 1 + is_changed


def alphas(path):
    """Beside the plate, and on it."""
    if path.suffix == ".apng":
        return [pixel(path, (2, 2))[3], pixel(path)[3]]
    with av.open(path) as movie:
        stream = movie.streams.video[0]
        # FFmpeg's own VP9 decoder skips the alpha.
        is_webm = path.suffix == ".webm"
        decoder = av.CodecContext.create("libvpx-vp9", "r") if is_webm else stream.codec_context
        frame = next(frame for packet in movie.demux(stream) for frame in decoder.decode(packet))
        data = frame.reformat(format="rgba").to_ndarray()
    return [round(data[y, x, 3] / 255) * 255 for x, y in ((2, 2), (30, 40))]


@pytest.mark.parametrize("suffix", sampled([".mov", ".webm", ".apng"], [".mov"]))
def test_alpha_follows_the_comp_or_is_asked_for(desk, tmp_path, suffix):
    desk.switch("prores_numbers", "falling")
    desk.edit(*CARD)
    before, paths = desk.dump(), [tmp_path / f"{name}{suffix}" for name in "abc"]
    desk.ok(RENDER, path=str(paths[0]))
    assert desk.ok(RENDER, path=str(paths[1]), alpha=True).data["alpha"] is True
    assert desk.dump() == before
    desk.edit({"op": "comp", "values": {"backgroundColor": "#fff0"}})
    desk.ok(RENDER, path=str(paths[2]))
    assert [alphas(path) for path in paths] == [[255, 255], [0, 255], [0, 255]]


def test_alpha_that_a_format_lacks_is_not_promised(desk, tmp_path):
    desk.edit(*CARD, {"op": "comp", "values": {"backgroundColor": "#fff0"}})
    assert ".mov" in desk.refused(RENDER, path=str(tmp_path / "a.mp4"), alpha=True)["message"]
    desk.switch("webm_alpha", False)
    failed = desk.call(RENDER, path=str(tmp_path / "a.webm"))
    assert (failed.state, listing(tmp_path)) == ("rolled_back", [])
    assert "alpha" not in desk.ok(RENDER, path=str(tmp_path / "a.webm"), alpha=False).data
    assert "no alpha" in desk.ok(RENDER, path=str(tmp_path / "a.mp4")).data["warning"]


def test_an_animated_png_is_one_file_with_every_frame(desk, tmp_path):
    desk.edit(*CARD, *keys("Plate", "position.x", f0=-50, f2=50))
    desk.ok(RENDER, path=str(tmp_path / "a.apng"))
    with Image.open(tmp_path / "a.apng") as picture:
        assert (picture.format, picture.n_frames, listing(tmp_path)) == ("PNG", 3, ["a.apng"])


def test_lottie_names_what_it_drops(desk, tmp_path):
    desk.edit(*CARD[:2])
    path = tmp_path / "a.json"
    assert desk.ok(RENDER, path=str(path)).data["dropped"] == []
    assert [layer["nm"] for layer in json.loads(path.read_text())["layers"]] == ["Plate"]
    desk.edit(
        make("star", "Blurred", filter="blur(2px)"),
        make("star", "Faint", opacity=50),
        make("star", "Slanted", skew=[0.2, 0]),
        make("star", "Dashed", stroke="red", stroke_dashPattern="4, 2"),
        *(make("star", name) for name in ("Matted", "Matte", "Looped")),
        mask("Matted", "Matte", "alpha"),
        *keys("Looped", "rotation", f0=0, f1=9),
        {"op": "loop", "layer": "Looped"},
        text("Words"),
    )
    dropped = desk.ok(RENDER, path=str(path), overwrite=True).data["dropped"]
    assert {one["what"]: [layer["name"] for layer in one["layers"]] for one in dropped} == {
        "filters": ["Blurred"],
        "opacity": ["Faint"],
        "skew": ["Slanted"],
        "dashes": ["Dashed"],
        "track_mattes": ["Matted"],
        "loops": ["Looped"],
        "editable_text": ["Words"],
    }


def test_an_endless_render_is_refused_with_the_limit(desk, tmp_path):
    desk.edit({"op": "comp", "values": {"endFrame": 10**9}})
    for name, limit in (("a.png", "100000."), ("a.mp4", "1000000.")):
        assert limit in desk.refused(RENDER, path=str(tmp_path / name))["message"]
    assert desk.ok(RENDER, path=str(tmp_path / "a.png"), end=0, scale=0.1).data["file_count"] == 1
