"""Which joint of a take is which part of the body, by how its skeleton branches and moves."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..motion.rotations import Array, dot, length, unit
from ..rig.bones import Unclear
from ..rig.names import side_named, stem_named
from .take import Take

_SAMPLES = 60
_MOST_LINKS = 20
_ARM, _LEG = ("arm", "forearm", "hand"), ("thigh", "calf", "foot")


class _Pair(NamedTuple):
    """Two like branches, each as the joints from the fork's child to its farthest end."""

    fork: int
    chains: tuple[list[int], list[int]]
    size: float


def find_parts(take: Take) -> dict[str, int]:
    """By the parts' names, with `ball_l` and `ball_r` for where the feet end. Raises Unclear."""
    return _Search(take).parts()


class _Search:
    def __init__(self, take: Take) -> None:
        self.take, self.zero = take, take.zero_pose()
        times = np.unique(np.linspace(0, take.frames - 1, _SAMPLES).round())
        self.poses = take.at(times)[0]
        self.bones = length(self.zero - self.zero[take.parents])[:, 0]
        self.children: list[list[int]] = [[] for _ in take.names]
        self.reach = np.zeros(len(take.names))
        """From a joint's parent to the farthest end beneath the joint."""
        self.forking = np.zeros(len(take.names))
        """The reach of the longest side branch beneath a joint."""
        for joint in reversed(range(len(take.names))):
            below = self.children[joint]
            below.sort(key=lambda child: -self.reach[child])
            self.reach[joint] = self.bones[joint] + self.reach[below].max(initial=0)
            self.forking[joint] = max([0, *self.reach[below[1:]], *self.forking[below]])
            if joint:
                self.children[take.parents[joint]].append(joint)

    def parts(self) -> dict[str, int]:
        legs, arms = self._limb_pairs()
        knees, elbows = ([self._limb(c, pair) for c in pair.chains] for pair in (legs, arms))
        self._refuse_four_legs(knees, elbows)
        if not self._is_left_first(knees, legs):
            knees.reverse()
        if self._agreement(knees, elbows) < 0:
            elbows.reverse()
        parts = {"pelvis": legs.fork} | self._trunk(legs, arms)
        for side, leg, arm in zip("lr", knees, elbows, strict=True):
            parts |= {f"{p}_{side}": j for p, j in zip(_LEG + _ARM, leg + arm, strict=True)}
            beyond = [j for j in self._chain(leg[2])[1:] if self.bones[j] > self.bones[leg[2]] / 50]
            parts |= {f"ball_{side}": joint for joint in beyond[:1]}
            parts |= {f"toe_{side}": joint for joint in beyond[:1] if self.take.names[joint]}
            if (collar := self.take.parents[arm[0]]) != arms.fork:
                parts[f"clavicle_{side}"] = collar
        return parts

    def _chain(self, joint: int) -> list[int]:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(self.children[chain[-1]][0])
        return chain

    def _limb_pairs(self) -> tuple[_Pair, _Pair]:
        """The legs, then the arms."""
        pairs = []
        for fork, below in enumerate(self.children):
            limbs = [j for j in below if self.forking[j] < 0.4 * self.reach[j] and self._bends(j)]
            alike = [
                (abs(self.reach[one] / self.reach[other] - 1), one, other)
                for one, other in combinations(limbs[:8], 2)
            ]
            used: set[int] = set()
            for difference, one, other in sorted(alike):
                if difference < 0.25 and used.isdisjoint((one, other)):
                    used |= {one, other}
                    pairs.append(
                        _Pair(fork, (self._chain(one), self._chain(other)), self.reach[one])
                    )
        longest = max((pair.size for pair in pairs), default=0)
        pairs = [pair for pair in pairs if pair.size > 0.35 * longest]
        if len(pairs) > 2:  # Wings, a skirt or a second figure.
            pairs = [pair for pair in pairs if any(map(self._is_end, pair.chains[0]))] or pairs
        if len(pairs) != 2:
            raise Unclear(f"It has {2 * len(pairs)} limbs in pairs, not two legs and two arms.")
        # The legs branch off nearer to the root, or else with no head beside them.
        legs, arms = sorted(
            pairs, key=lambda pair: (len(self.take.line(pair.fork)), len(self.children[pair.fork]))
        )
        if legs.fork == arms.fork:
            raise Unclear("Its four limbs hang from one joint, so it has no spine.")
        return legs, arms

    def _bends(self, top: int) -> bool:
        return bool((self.bones[self._chain(top)[1:]] > self.reach[top] / 12).sum() >= 2)

    def _is_end(self, joint: int) -> bool:
        return stem_named(self.take.names[joint]) in ("hand", "foot")

    def _limb(self, chain: list[int], pair: _Pair) -> list[int]:
        """Its root, hinge and end: two long and rigid bones, which twist joints may divide."""
        links: list[list[int]] = []
        for joint in chain[:_MOST_LINKS]:
            if not links or self.bones[joint] > 1e-6:
                links.append([])
            links[-1].append(joint)
        places = self.poses[:, [link[0] for link in links]]
        spans = length(places[:, :, None] - places[:, None])[..., 0]
        size, give = np.median(spans, axis=0), np.subtract(*np.percentile(spans, (90, 10), axis=0))
        midline = self.poses[:, [own[0] for own in pair.chains]].mean(axis=1, keepdims=True)
        aside = np.median(length(places - midline)[..., 0], axis=0)
        ends = [next(filter(self._is_end, link), link[0]) for link in links]

        def is_rigid(first: int, last: int) -> bool:
            return bool(last - first == 1 or give[first, last] < size[first, last] / 200)

        def merit(triple: tuple[int, ...]) -> float:
            root, middle, end = triple
            upper, lower = size[root, middle], size[middle, end]
            if not (
                is_rigid(root, middle) and is_rigid(middle, end) and 0.45 < upper / lower < 2.2
            ):
                return 0
            doubts = {
                "starts on the midline": 2 * (aside[root] < upper / 8),
                "has joints in its upper bone": (middle - root - 1) / 4,
                "has joints in its lower bone": end - middle - 1,
                "ends in a joint that never bends": end + 1 < len(links)
                and is_rigid(middle, end + 1),
                "ends in an End Site": 2 * (not self.take.names[ends[end]]),
                "ends in no hand or foot by name": 2 * (not self._is_end(ends[end])),
            }
            return float((upper + lower) * 0.8 ** sum(doubts.values()))

        best = max(combinations(range(len(links)), 3), key=merit, default=())
        if not best or not merit(best):
            name = self.take.names[chain[0]]
            raise Unclear(f"The limb at {name} has no two bones that could be an arm or a leg.")
        # Of joints in one place, the last has the whole turn of the bone that follows.
        return [links[best[0]][-1], links[best[1]][-1], ends[best[2]]]

    def _refuse_four_legs(self, legs: list[list[int]], arms: list[list[int]]) -> None:
        """A crawling person looks much the same, but has another zero pose."""
        (hips, _, feet), (shoulders, _, hands) = (self.zero[each].mean(0) for each in (legs, arms))
        spine, hind, fore = unit(np.array([shoulders - hips, feet - hips, hands - shoulders]))
        hangs = length(hands - shoulders)[0] > 0.7 * self.bones[arms[0][1:]].sum()
        if hangs and hind @ fore > 0.7 and max(abs(spine @ hind), abs(spine @ fore)) < 0.5:
            raise Unclear("It stands on four legs.")

    def _is_left_first(self, legs: list[list[int]], pair: _Pair) -> bool:
        """Knees and feet point ahead. Only if neither shows do names decide."""
        leftward: Array = np.zeros(3)
        for leg in legs:
            bones = unit(np.diff(self.poses[:, [*leg, self._chain(leg[2])[-1]]], axis=1))
            leftward = leftward + np.cross(bones[:, 0] + bones[:, 2], bones[:, 1])
        sideways = unit(self.poses[:, legs[0][0]] - self.poses[:, legs[1][0]])
        if abs(lean := float(dot(leftward, sideways).mean())) > 0.1:
            return lean > 0
        sides = {side_named(self.take.names[joint]) for joint in pair.chains[0]} - {None}
        if len(sides) != 1:
            raise Unclear("Neither its knees, its feet nor its names tell left from right.")
        return sides == {"l"}

    def _agreement(self, legs: list[list[int]], arms: list[list[int]]) -> float:
        hips, shoulders = (self.poses[:, a[0]] - self.poses[:, b[0]] for a, b in (legs, arms))
        return float(dot(hips, shoulders).mean())

    def _trunk(self, legs: _Pair, arms: _Pair) -> dict[str, int]:
        names, limbs = self.take.names, {chain[0] for chain in arms.chains}
        line = self.take.line(arms.fork)
        spine = [joint for joint in line if joint not in self.take.line(legs.fork)] or [arms.fork]
        # Some skeletons hang the arms from the neck, and some the neck from a joint beneath them.
        necks = [j for top in reversed(spine[-2:]) for j in self.children[top]
                 if j not in limbs and j not in line and names[j]]  # fmt: skip
        upward = unit(self.poses[:, arms.fork] - self.poses[:, legs.chains[0][-1]])

        def rise(neck: int) -> float:
            tip = self.poses[:, self._chain(neck)[-1]] - self.poses[:, arms.fork]
            is_named = stem_named(names[neck]) in ("neck", "head")
            return float(dot(unit(tip), upward).mean() + 2 * is_named)

        if not necks:
            raise Unclear(f"It has no head above {names[arms.fork]}.")
        column = [max(necks, key=rise)]
        while stem_named(names[column[-1]]) != "head":
            below = [joint for joint in self.children[column[-1]] if names[joint]]
            if len(below) != 1 or not self.children[below[0]] or len(column) > 3:
                break
            column += below
        if len(spine) > 1 and stem_named(names[spine[-1]]) == "neck":
            column.insert(0, spine.pop())
        parts = {"chest": spine[-1], "neck": column[(len(column) - 1) // 2], "head": column[-1]}
        return parts | {"stomach": spine[(len(spine) - 1) // 2]}
