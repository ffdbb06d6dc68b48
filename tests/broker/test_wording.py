"""What the tool list tells an agent: meanings, limits, examples, and where it points."""

import json
import re

import pytest

from motion_broker.apps import installed_apps
from motion_broker.tools.wording import BROKER_ARGUMENTS

# Each names a place or a value. A frame beyond the clip or comp is refused, or costs nothing more.
SETS_NO_AMOUNT = {
    *("frame", "frames", "start", "end", "start_frame", "end_frame", "source", "target"),
    *("offset", "value", "ground_height"),
}
# A page ends at the reply's size, a longer step is less work, and the preview's scale is clamped.
BOUNDED_OTHERWISE = {
    "cavalry_get_scene.limit",
    "cascadeur_get_motion.step",
    "cavalry_render_frame.scale",
}


@pytest.fixture(scope="module")
def broker(shared_studio):
    shared_studio.cavalry()
    shared_studio.cascadeur("--frames", 31)
    return shared_studio.local_broker()


@pytest.fixture(scope="module")
def tools(broker):
    return {tool["name"]: tool for tool in broker.tools()}


@pytest.fixture(scope="module")
def arguments(tools):
    return dict(pair for name in tools for pair in fields_of(tools[name]["inputSchema"], name))


def fields_of(schema, path):
    for name, field in schema.get("properties", {}).items():
        yield f"{path}.{name}", field
        yield from fields_of(field, f"{path}.{name}")
    for inner in filter(None, map(schema.get, ("items", "additionalProperties"))):
        yield from fields_of(inner, path)


def test_every_argument_says_what_it_means(arguments):
    sizes = {path: len(field.get("description", "").encode()) for path, field in arguments.items()}
    assert [path for path, size in sizes.items() if not 0 < size < 2000] == []


def test_every_number_of_an_app_names_its_unit(arguments):
    units = (
        r"(?i)frame|second|\bcm\b|\bpx\b|pixel|times|twice|page|offset|many|1/3|unit|number|plays"
    )
    numbers = {
        path: field["description"]
        for path, field in arguments.items()
        if field.get("items", field)["type"] in ("integer", "number")
    }
    assert {path: text for path, text in numbers.items() if not re.search(units, text)} == {}


def test_no_meaning_is_left_over(arguments):
    keys = {*BROKER_ARGUMENTS, *(key for app in installed_apps() for key in app.arguments)}
    assert {key for key in keys if not any(f".{p}".endswith(f".{key}") for p in arguments)} == set()


def test_every_list_and_amount_has_a_limit(arguments):
    def is_open(path, field):
        if field["type"] == "array":
            return "maxItems" not in field or is_open(path, field["items"])
        is_amount = path.rpartition(".")[2] not in {*SETS_NO_AMOUNT, "timeout_s"}
        return field["type"] in ("integer", "number") and is_amount and "maximum" not in field

    unlimited = {path for path, field in arguments.items() if is_open(path, field)}
    assert unlimited == BOUNDED_OTHERWISE


def test_a_list_over_its_limit_is_refused(broker, arguments):
    for path, field in arguments.items():
        tool, name = path.split(".", 1)
        if field["type"] == "array" and "." not in name and field["maxItems"] <= 1000:
            error = broker.call(tool, **{name: [0] * (field["maxItems"] + 1)}).error
            assert f"expected at most {field['maxItems']}" in error["message"], path


@pytest.mark.parametrize("far", [10**9, 10**30])
def test_a_range_far_past_the_end_is_refused(broker, shared_studio, far):
    out = shared_studio.root / "far"
    for tool, given in {
        "cavalry_render": {"path": f"{out}.png", "end": far},
        "cavalry_render_frame": {"frame": far},
        "cavalry_contact_sheet": {"frames": [0, far]},
        "cascadeur_get_motion": {"end": far, "step": 1},
        "cascadeur_playblast": {"path": f"{out}.gif", "end": far},
        "inspect_character_motion": {"end_frame": far},
        "draw_pose_sheet": {"frames": [far]},
        "play_animation": {"start_frame": 0, "end_frame": far},
        "set_keyframe": {"object": "Cube", "frame": far},
        "export_fbx": {"output_path": f"{out}.fbx", "options": {"end_frame": far}},
    }.items():
        assert broker.call(tool, **given).error["code"] in ("FRAME_OUT_OF_RANGE", "EXPORT_RANGE")


def test_the_core_list_points_only_at_its_own_tools(shared_studio, tools):
    broker = shared_studio.local_broker("--tools", "core")
    core = broker.tools()
    told = [broker.request(method).result().raw for method in ("server/discover", "prompts/list")]
    texts = [json.dumps([core, told]), *(p.text for app in installed_apps() for p in app.prompts)]
    unlisted = tools.keys() - {tool["name"] for tool in core}
    assert unlisted & set(re.findall(r"\w+", " ".join(texts))) == set()


@pytest.mark.parametrize("app", installed_apps())
def test_guidance_names_only_real_tools(app, tools, arguments):
    prose = " ".join([app.guide, *(prompt.text for prompt in app.prompts)])
    words = set(re.findall(r"[a-z]+_\w+", prose)) - {path.rpartition(".")[2] for path in arguments}
    assert {*words, *app.core_tools, *sum(app.jobs.values(), ())} - tools.keys() == set()


@pytest.mark.parametrize("app", ["cavalry", "cascadeur"])
def test_each_operation_has_an_example_that_runs(broker, arguments, app):
    op = arguments[f"{app}_edit.ops.op"]
    examples = json.loads(op["description"].removeprefix("Examples: "))
    assert {example["op"] for example in examples} == set(op["enum"])
    for example in examples:
        broker.ok(f"{app}_edit", ops=[example])
