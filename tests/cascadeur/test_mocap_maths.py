"""Properties of cleaning and key reduction, on seeded walks and with no app."""

import numpy as np
import pytest

from bench.harness.bodies import body_of, finished, retargeted, take_of
from bench.harness.captures import Walk
from motion_cascadeur.bvh_file import read_bvh
from motion_hosts.cascadeur import findings
from motion_hosts.cascadeur.mocap.take import Take
from motion_hosts.cascadeur.motion.cleaning import Wishes, cleaned
from motion_hosts.cascadeur.motion.contacts import feet_of, heights, plants
from motion_hosts.cascadeur.motion.rotations import UP, about, rotate
from tests.cascadeur.animator import apart
from tests.sampling import sampled

BODY = body_of("quinn")
FOOT = feet_of(BODY)[0]
OF_FOOT = BODY.points_below(FOOT.leg.end)


def clean(points, body=BODY):
    stored = np.ones(points.shape[:2], bool)
    return finished(cleaned(body, points, stored, 30, Wishes(True, True, True), [])).points


def standing(frames=90):
    points = np.tile(BODY.rest, (frames, 1, 1))
    is_foot = OF_FOOT | BODY.points_below(BODY.legs[1].end)
    points[:, ~is_foot, 1] -= 12
    return BODY.mended(points)


def slides(points):
    return [round(slide["distance"]) for slide in findings.foot_sliding(BODY, points, 30, 0)]


@pytest.mark.parametrize("seed", sampled(range(12), [0, 1]))
def test_any_flawed_walk_is_cleaned_alike_wherever_it_is_and_keeps_its_bones(tmp_path, seed):
    chance = np.random.default_rng(seed)
    body = body_of(["quinn", "cascy", "manny"][seed % 3])
    slide, uneven, noise = chance.uniform(0, [8, 2.5, 0.4])
    walk = Walk(slide_cm=slide, uneven_cm=uneven, noise_degrees=noise, fps=[30, 60, 100][seed % 3])
    points = retargeted(body, take_of(walk, tmp_path))
    result = clean(points, body)
    assert max(plant.slide for plant in plants(body, result, 30)) < 1
    assert heights(body, result).min() > -0.03 and apart(result, points) < 12
    assert apart(body.mended(result), result) < 0.05
    turn, step = about(UP, chance.uniform(-3, 3)), chance.uniform(-999, 999, 3) * (1, 0, 1)
    assert apart(clean(rotate(turn, points) + step, body), rotate(turn, result) + step) < 0.05


@pytest.mark.parametrize("frames", range(1, 7))
def test_a_clip_of_a_few_frames_is_lifted_out_of_the_ground(frames):
    assert apart(clean(standing(frames) - 4 * UP), standing(frames)) < 0.05


def test_a_slide_is_its_drift_whatever_one_low_frame_or_a_tremor_does():
    points = standing()
    points[:, OF_FOOT, 0] += 0.03 * (-1) ** np.arange(90)[:, None]
    assert slides(points) == []
    points[:, OF_FOOT, 2] += np.interp(np.arange(90), [40, 46], [0, 20])[:, None]
    points[10, OF_FOOT, 1] -= 1.2
    assert slides(points) == [20]


def test_a_pivot_on_the_ball_is_no_slide_and_survives_cleaning():
    points = standing()
    ball, turns = points[:, [FOOT.ball]], about(UP, np.interp(np.arange(90), [30, 50], [0, 0.9]))
    points[:, OF_FOOT] = ball + rotate(turns[:, None], points[:, OF_FOOT] - ball)
    assert slides(points) == []
    result = clean(BODY.mended(points))
    assert apart(result[[0, -1], FOOT.heel], points[[0, -1], FOOT.heel]) < 1
    assert apart(result[:, FOOT.ball], ball[0, 0]) < 0.3


def test_a_walk_in_place_stays_in_place(tmp_path):
    points = retargeted(BODY, take_of(Walk(), tmp_path))
    points[..., 2] -= points[:, [BODY.mains[0]], 2]
    assert apart(clean(points)[:, BODY.mains[0]], points[:, BODY.mains[0]]) < 3


def test_smoothing_takes_out_a_spike_and_a_tremor():
    points, hand = standing(), BODY.points_below(BODY.limbs["left_hand"].end)
    shaken = points.copy()
    shaken[:, hand, 1] += 0.5 * (-1) ** np.arange(90)[:, None]
    shaken[45, hand, 2] += 12
    assert apart(clean(shaken)[3:-3, hand], points[3:-3, hand]) < 0.5


@pytest.mark.parametrize(
    ("turn", "step", "head_height"),
    [(0, (0, 50, 0), 150), (0, (0, -83, 0), 150), (-np.pi / 2, (0, 12, 300), 0)],
    ids=["on a high floor", "centred on its hips", "lying"],
)
def test_up_is_found_for_a_still_body(tmp_path, turn, step, head_height):
    header, row = Walk(seconds=0, order="XYZ").text().rstrip().rsplit("\n", 1)
    values = np.array(row.split(), float)
    values[:3], values[3] = about((1, 0, 0), turn) @ values[:3] + step, np.degrees(turn)
    (path := tmp_path / "still.bvh").write_text(f"{header}\n{' '.join(map(str, values))}")
    [points] = retargeted(BODY, Take(**read_bvh(path)))
    assert points[BODY.roles["head"]["center"], 1] == pytest.approx(head_height, abs=60)
