"""cavalry_check finds each planted fault, and is quiet on good work."""

import pytest
from PIL import Image

CHECK = "cavalry_check"
VIEW = "[api.getActiveComp(), api.getFrame(), api.getSelection(), api.sceneHasUnsavedChanges()]"


def make(kind, name, parent=None, **values):
    values = {path.replace("_", "."): value for path, value in values.items()}
    return {"op": "create", "type": kind, "name": name, "parent": parent, "values": values}


def text(name, words="Sale", **values):
    return make("textShape", name, text=words, **values)


def keys(layer, attr, **frames):
    """As in keys("Dot", "opacity", f0=0, f10=100)."""
    return [
        {"op": "key", "layer": layer, "frame": int(frame[1:]), "values": {attr: value}}
        for frame, value in frames.items()
    ]


def mask(layer, source, mode="intersect"):
    return {"op": "mask", "layer": layer, "from": source, "mode": mode}


BACKDROP = make("rectangle", "Backdrop", generator_dimensions=[2000, 1200], fill="#123")


def found(desk, **arguments):
    findings = desk.ok(CHECK, **arguments).data["findings"]
    assert all(finding["name"] in finding["message"] for finding in findings)
    return {(finding["kind"], finding["name"]): finding["frames"] for finding in findings}


def test_good_work_has_no_findings_and_the_check_changes_nothing(desk, tmp_path):
    desk.edit(
        BACKDROP,
        text("Slides in"),
        *keys("Slides in", "position.x", f10=-2000, f30=0),
        text("Leaves"),
        *keys("Leaves", "position.y", f100=0, f120=-900),
        text("Ticker", "News " * 30, autoWidth=True),
        *keys("Ticker", "position.x", f0=960, f249=-7000),
        make("ellipse", "Flies by"),
        *keys("Flies by", "position.x", f50=-1200, f54=3600),
        make("star", "Flashes"),
        *keys("Flashes", "opacity", f70=0, f71=100, f72=0),
        make("star", "Grows"),
        *keys("Grows", "scale", f0=0, f250=1),
        make("rectangle", "Band", generator_dimensions=[2200, 60], position=[0, -530]),
        make("rectangle", "Bar", generator_dimensions=[900, 90], position=[-540, -400]),
        make("rectangle", "Large", generator_dimensions=[300, 300], position=[950, 0]),
        make("rectangle", "Window", position=[850, 0]),
        mask("Large", "Window"),
        make("ellipse", "Matte"),
        mask("Slides in", "Matte", "alphaInverted"),
        make("ellipse", "Dot", position=[5000, 0]),
        make("duplicator", "Dots"),
        {"op": "connect", "from": "Dot", "to": "Dots", "toAttr": "shapes"},
        make("null", "Rig", position=[4000, 0]),
        make("path", "Rule", d="M-200 0 L200 0", fill=False, stroke="#fff"),
        *keys("Rule", "trim", f0=[0, 0], f20=[0, 100]),
        text("Staggered", "Two words", position=[-900, -440]),
        {"op": "stagger", "layer": "Staggered", "values": {"position": [0, -90], "opacity": 0}},
        text("Shrinks", "Incomprehensibilities", fontSize=200, autoScaleFontSize=True),
        make("rectangle", "Tint", generator_dimensions=[1920, 1080], fill="#00000040"),
    )
    desk.prepare(f"api.setFrame(17); api.saveSceneAs('{tmp_path.as_posix()}/a.cv')")
    before, view = desk.dump(), desk.artist(VIEW)
    result = desk.ok(CHECK).data
    assert (result["findings"], result.get("unsure")) == ([], None)
    assert (desk.dump(), desk.artist(VIEW)) == (before, view)


def test_each_planted_fault_is_found_with_its_layer_and_frames(desk, tmp_path):
    Image.new("RGB", (40, 40)).save(logo := tmp_path / "Logo.png")
    desk.edit(
        make("star", "Buried"),
        BACKDROP,
        make("ellipse", "Astray", position=[3000, 0]),
        text("Cut", position=[900, 0]),
        text("Drifts"),
        *keys("Drifts", "position.y", f100=0, f120=570),
        make("group", "Holder", position=[0, -560]),
        make("star", "Badge", "Holder"),
        text("Long", "Far too many words for this box", textBoxSize=[300, 100]),
        text("Wide", "Incomprehensible", textBoxSize=[200, 900]),
        make("star", "Clear", opacity=0),
        make("star", "Late", inFrame=300, outFrame=400),
        make("star", "Shrunk", scale=0),
        make("star", "Bare", fill=False),
        make("group", "Shut", hidden=True),
        make("star", "One", "Shut"),
        make("star", "Two", "Shut"),
        make("star", "Missed", position=[500, 0]),
        make("ellipse", "Window"),
        mask("Missed", "Window"),
        text("Label", position=[-600, 300]),
        make("rectangle", "Plate", generator_dimensions=[400, 200], position=[-520, 260]),
        make("star", "Overruns"),
        *keys("Overruns", "rotation", f0=0, f300=90),
        text("Exotic"),
    )
    desk.ok("cavalry_import", path=str(logo))
    logo.unlink()
    exotic = desk.ok("cavalry_get_scene", name="Exotic").data["layers"][0]["id"]
    desk.artist(f"api.set('{exotic}', {{font: {{font: 'Nowhere', style: 'Bold'}}}})")
    whole = [0, 249]
    unseen = ("Buried", "Clear", "Shrunk", "Bare", "Shut", "Missed", "Label")
    assert found(desk) == {
        **{("never_visible", name): whole for name in unseen},
        ("never_visible", "Late"): [300, 400],
        **{("off_frame", name): whole for name in ("Astray", "Cut", "Badge")},
        ("off_frame", "Drifts"): [120, 249],
        ("text_overflow", "Long"): whole,
        ("text_overflow", "Wide"): whole,
        ("keys_outside_comp", "Overruns"): [300, 300],
        ("missing_font", "Exotic"): whole,
        ("missing_asset", "Logo"): whole,
    }


def test_the_move_that_a_finding_names_mends_it(desk):
    desk.edit(text("Cut", position=[900, 0]))
    [finding] = desk.ok(CHECK).data["findings"]
    pixels = int(finding["message"].partition("left by ")[2].split()[0])
    desk.edit({"op": "set", "layer": finding["layer"], "values": {"position.x": 900 - pixels}})
    assert found(desk) == {}


@pytest.mark.parametrize("switch", [("text_bounds", "box"), ("long_words_break", True)])
def test_overflow_is_found_however_cavalry_bounds_a_text(desk, switch):
    desk.switch(*switch)
    desk.edit(
        text("Fits", "Two words"),
        text("Long", "Far too many words for this box", textBoxSize=[300, 100]),
        text("Wide", "Incomprehensible", textBoxSize=[200, 400]),
    )
    assert set(found(desk)) == {("text_overflow", "Long"), ("text_overflow", "Wide")}


def test_white_text_on_a_white_comp_is_never_visible(desk):
    desk.edit(
        make("rectangle", "Plate", position=[-500, 0]),
        text("On the plate", position=[-580, 40], fill="#fff"),
        text("Lost", fill="#fff"),
    )
    assert set(found(desk)) == {("never_visible", "Lost")}


def test_blank_frames_are_found_but_a_fade_from_nothing_is_none(desk):
    desk.edit(
        make("star", "First", outFrame=59),
        *keys("First", "opacity", f5=0, f25=100),
        make("star", "Second", inFrame=62),
        *keys("Second", "opacity", f100=100, f110=0, f150=0, f160=100, f230=100, f245=0),
    )
    findings = desk.ok(CHECK).data["findings"]
    assert [(one["kind"], one["frames"]) for one in findings] == [
        ("blank_frames", [60, 61]),
        ("blank_frames", [110, 150]),
    ]


def test_a_loop_is_checked_for_jumps_that_can_be_seen(desk):
    desk.edit(
        *(make("rectangle", name) for name in ("Spins", "Quarter", "Swings", "Wraps", "Fades")),
        *keys("Spins", "rotation", f0=0, f250=360),
        *keys("Quarter", "rotation", f0=0, f250=90),
        *keys("Swings", "position.x", f0=0, f100=300, f249=0),
        *keys("Wraps", "position.x", f0=-1060, f250=1060),
        *keys("Fades", "position.x", f0=0, f249=400),
        *keys("Fades", "opacity", f0=0, f20=100, f230=100, f250=0),
    )
    assert found(desk, loop=True) == {}
    desk.edit(
        *(make("star", name) for name in ("Jumps", "Twists", "Reddens", "Dims")),
        make("star", "Pops", outFrame=200),
        *keys("Jumps", "position.y", f0=0, f249=40),
        *keys("Twists", "rotation", f0=0, f250=30),
        *keys("Reddens", "fill", f0="#000", f249="#f00"),
        *keys("Dims", "opacity", f0=100, f249=50),
    )
    seams = ("Jumps", "Twists", "Reddens", "Dims", "Pops")
    assert found(desk, loop=True) == {("loop_seam", name): [249, 0] for name in seams}
    assert found(desk) == {}


def test_a_nested_comp_is_checked_too_and_the_artists_view_stays(desk):
    desk.edit(
        text("Cut", position=[900, 0]),
        make("star", "Fine"),
        {"op": "precompose", "layers": ["Cut", "Fine"], "name": "Card"},
    )
    desk.prepare("api.setActiveComp(api.createComp('Other')); api.select([api.create('null')])")
    view = desk.artist(VIEW)
    assert set(found(desk, comp="compNode#1")) == {("off_frame", "Cut")}
    assert desk.artist(VIEW) == view


def test_the_cost_does_not_follow_the_comps_length(desk):
    desk.edit(
        {"op": "comp", "values": {"endFrame": 10**9}},
        make("star", "Brief", outFrame=99),
        *keys("Brief", "position.x", f0=0, f50=100),
    )
    before = desk.cavalry.native_calls()
    assert found(desk) == {("blank_frames", "Composition 1"): [100, 10**9]}
    assert desk.cavalry.native_calls() - before < 2000
