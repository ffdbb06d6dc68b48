"""What the Render Queue writes."""

import json

import av
import pytest
from PIL import Image

from bench.harness.studio import until

MOVE = "api.keyframe(box, 0, {'position.x': -400}); api.keyframe(box, 10, {'position.x': 400});"
CLEAR = "api.set(api.getActiveComp(), {'backgroundColor.a': 0})"
ON_THE_BOX, BESIDE_IT = (340, 135), (140, 135)


def render(sim, folder, kind, call="render", **format_settings):
    settings = json.dumps({f"generator.{name}": value for name, value in format_settings.items()})
    sim.js(f"""{MOVE} var item = api.addRenderQueueItem(api.getActiveComp());
        api.setGenerator(item, 'generator', 'render{kind}');
        api.set(item, {{filePath: '{folder.as_posix()}', fileName: 'shot', resolutionScale: 25,
                        frameRangeMode: 2, frameRange: [8, 10]}});
        api.set(item, {settings}); api.{call}(item)""")


@pytest.mark.parametrize(
    ("kind", "suffix"), [("PNG", "png"), ("JPEG", "jpg"), ("SVG", "svg"), ("WebP", "webp")]
)
def test_sequences_cover_the_range(sim, tmp_path, kind, suffix):
    render(sim, tmp_path, kind, "backgroundRender")
    until((tmp_path / f"shot.00010.{suffix}").exists)
    assert sorted(file.name for file in tmp_path.iterdir()) == [
        f"shot.{frame:05}.{suffix}" for frame in (8, 9, 10)
    ]


@pytest.mark.parametrize(("kind", "suffix"), [("GIF", "gif"), ("APNG", "png")])
def test_animations_hold_each_frame(sim, tmp_path, kind, suffix):
    render(sim, tmp_path, kind)
    with Image.open(tmp_path / f"shot.{suffix}") as animation:
        assert (animation.n_frames, animation.size) == (3, (480, 270))


def test_an_animated_png_has_alpha_and_may_play_once(sim, tmp_path):
    sim.js(CLEAR)
    render(sim, tmp_path, "APNG", looping=False)
    with Image.open(tmp_path / "shot.png") as animation:
        animation.seek(2)
        assert [animation.getpixel(at)[3] for at in (ON_THE_BOX, BESIDE_IT)] == [255, 0]
        assert animation.info["loop"] == 1


def frames_of(path):
    """FFmpeg's own VP9 decoder ignores alpha."""
    with av.open(path) as movie:
        stream = movie.streams.video[0]
        is_vp9 = stream.codec_context.name == "vp9"
        decoder = av.CodecContext.create("libvpx-vp9", "r") if is_vp9 else stream.codec_context
        frames = [frame for packet in movie.demux(stream) for frame in decoder.decode(packet)]
        return [Image.fromarray(frame.to_ndarray(format="rgba")) for frame in frames]


@pytest.mark.parametrize(
    ("kind", "suffix", "settings", "switches", "beside"),
    [
        ("MP4", "mp4", {}, {}, 255),
        ("ProRes", "mov", {}, {}, 255),
        ("ProRes", "mov", {"codec": 4}, {}, 0),
        ("ProRes", "mov", {"codec": 4}, {"prores_numbers": "falling"}, 255),
        ("Quicktime", "mov", {}, {}, 255),
        ("Quicktime", "mov", {"proResCodec": 5}, {}, 0),
        ("WebM", "webm", {}, {}, 0),
        ("WebM", "webm", {}, {"webm_alpha": False}, 255),
    ],
)
def test_a_movie_has_alpha_if_its_codec_does(
    sim, tmp_path, kind, suffix, settings, switches, beside
):
    sim.switch(**switches)
    sim.js(CLEAR + "; api.create('sound')")
    render(sim, tmp_path, kind, **settings)
    frames = frames_of(tmp_path / f"shot.{suffix}")
    assert (len(frames), frames[-1].size) == (3, (480, 270))
    assert frames[-1].getpixel(ON_THE_BOX) == pytest.approx((100, 100, 100, 255), abs=4)
    assert frames[-1].getpixel(BESIDE_IT)[3] == pytest.approx(beside, abs=2)


def test_codecs_are_told_by_their_labels(sim):
    sim.js("""var item = api.addRenderQueueItem(api.getActiveComp());
        api.setGenerator(item, 'generator', 'renderProRes')""")
    labels = "[1, 4].map((n) => api.getDropdownNiceName(item, 'generator.codec', n))"
    assert sim.js(labels) == ["ProRes 422 LT", "ProRes 4444"]
    sim.switch(prores_numbers="falling")
    assert sim.js(labels) == ["ProRes 422 LT", "ProRes 4444"][::-1]


def test_lottie_has_the_motion_but_no_loop_or_opacity(sim, tmp_path):
    sim.js("""var disc = api.primitive('ellipse', 'Disc'); api.set(disc, {opacity: 50});
        api.keyframe(disc, 0, {'position.y': 0}); api.keyframe(disc, 5, {'position.y': 90});
        api.set(api.getInConnection(disc, 'position.y').split('.')[0], {postInfinity: 1})""")
    render(sim, tmp_path, "Lottie")
    lottie = json.loads((tmp_path / "shot.json").read_text())
    assert [lottie[field] for field in ("w", "h", "fr", "ip", "op")] == [480, 270, 25, 0, 3]
    assert [(layer["nm"], layer["ip"], layer["op"]) for layer in lottie["layers"]] == [
        *(("Disc", 0, 3), ("Box", 0, 1), ("Box", 1, 2), ("Box", 2, 3))
    ]
    assert lottie["layers"][0]["shapes"][0]["it"][-1]["o"]["k"] == 100
    assert [315, 160] in lottie["layers"][-1]["shapes"][0]["it"][0]["ks"]["k"]["v"]
