"""Random work by two agents and an artist, checked against the simulator's own record."""

from random import Random

import pytest

from tests.sampling import sampled

AGENTS = ("kim", "lee")
DEFAULTS = {"opacity": 100, "scale.x": 1}
GONE = None


def facts_of(dump):
    """By a layer's name, which none shares or changes, and then by what get_changes calls each."""
    scene = {}
    for layer in dump["layers"].values():
        if "comp" not in layer:
            continue
        facts = {"id": layer["id"], "parent": layer.get("parent") or layer["comp"]}
        keys = layer.get("keys", {})
        values = {**DEFAULTS, **layer.get("values", {})}
        facts |= {attr: values[attr] for attr in ("opacity", "scale.x") if attr not in keys}
        facts |= {
            (attr, key["frame"]): key["value"] for attr, curve in keys.items() for key in curve
        }
        scene[layer["name"]] = facts | {"outFrame": layer["out_frame"]}
    return scene


class Session:
    def __init__(self, desk, seed):
        self.desk, self.chance, self.count = desk, Random(seed), 0
        self.scene = {}
        self.authors = {}
        self.seen = {agent: {} for agent in AGENTS}
        self.told = {agent: {} for agent in AGENTS}
        self.refusals = 0
        for agent in AGENTS:
            desk.ok("cavalry_get_scene", agent=agent)

    def number(self):
        """Never the same twice, so that a value has one author."""
        self.count += 1
        return 1 + self.count / 8

    def pick(self):
        """An operation, the same as a script, and the facts that it overwrites (None for all)."""
        name = self.chance.choice([*self.scene, None]) if len(self.scene) > 3 else None
        n = self.number()
        if name is None:
            name, kind = f"L{self.count}", self.chance.choice(["group", "null"])
            code = f"api.select([]); api.create({kind!r}, {name!r})"
            return name, {"op": "create", "type": kind, "name": name}, code, []
        id, frame = self.scene[name]["id"], self.chance.choice([0, 5, 9])
        tops = [other for other, facts in self.scene.items() if facts["parent"] == "compNode#1"]
        parent = self.chance.choice(tops)
        attr = self.chance.choice(["opacity", "scale.x"])
        choices = [
            ({"op": "set", "values": {attr: n}}, f"set(id, {{{attr!r}: {n}}})", [attr]),
            (
                {"op": "key", "frame": frame, "values": {"pivot.y": n}},
                f"keyframe(id, {frame}, {{'pivot.y': {n}}})",
                [("pivot.y", frame)],
            ),
            (
                {"op": "set", "values": {"outFrame": self.count}},
                f"setOutFrame(id, {self.count})",
                ["outFrame"],
            ),
        ] * 2
        choices.append(({"op": "delete"}, "deleteLayer(id)", None))
        if name in tops and name != parent:
            call = f"parent(id, {self.scene[parent]['id']!r})"
            choices.append(({"op": "parent", "parent": parent}, call, ["parent"]))
        op, call, paths = self.chance.choice(choices)
        return name, op | {"layer": name}, f"var id = {id!r}; api.{call}", paths

    def family(self, name):
        id = self.scene[name]["id"]
        inner = [other for other, facts in self.scene.items() if facts["parent"] == id]
        return [name, *(member for child in inner for member in self.family(child))]

    def is_stale(self, agent, name, paths):
        for member in [] if paths == [] else [name] if paths else self.family(name):
            seen, now = self.seen[agent].get(member, {}), self.scene[member]
            known = {*seen, *now} if "id" in seen else set(seen)
            if any(seen.get(path) != now.get(path) for path in known & set(paths or known)):
                return True
        return False

    def settle(self, author):
        """What has changed is the author's own, and it knows all of what it made."""
        before, self.scene = self.scene, facts_of(self.desk.dump())
        views = [self.seen[author], self.told[author]] if author in AGENTS else []
        for name in {*before, *self.scene}:
            was, now = before.get(name), self.scene.get(name)
            if was is GONE or now is GONE:
                self.authors[name, "deleted" if was else "added"] = author
                for view in views:
                    view.pop(name, None) if was else view.update({name: dict(now)})
                continue
            for path in (path for path in {*was, *now} if was.get(path) != now.get(path)):
                self.authors[name, path] = author
                if views:
                    self.seen[author].setdefault(name, {})[path] = now.get(path)
                    self.told[author].get(name, {})[path] = now.get(path)

    def see(self, agent, names):
        self.seen[agent] |= {name: dict(self.scene[name]) for name in names if name in self.scene}

    def edit(self, agent):
        name, op, _, paths = self.pick()
        is_stale = self.is_stale(agent, name, paths)
        result = self.desk.call("cavalry_edit", ops=[op], agent=agent)
        if result.is_error:
            assert result.error["code"] == "STALE_READ", result.text
            # A delete is also refused for a child that someone else put in.
            assert is_stale or paths is None, result.text
            self.refusals += 1
            self.desk.ok("cavalry_get_scene", agent=agent, brief=True)
            self.see(agent, self.scene)
        else:
            assert not is_stale, (agent, op)
        self.settle(agent)

    def ask(self, agent):
        told, expected = self.told[agent], set()
        for name in {*told, *self.scene}:
            was, now = told.get(name), self.scene.get(name)
            if was is GONE or now is GONE:
                kind = "deleted" if was else "added"
                expected.add((name, kind, None, None, self.authors[name, kind]))
                continue
            paths = (path for path in {*was, *now} if was.get(path) != now.get(path))
            expected |= {(name, p, was.get(p), now.get(p), self.authors[name, p]) for p in paths}
        found = set()
        for change in self.desk.ok("get_changes", agent=agent).data["changes"]:
            path = change.get("attr", change["change"])
            # Parenting may also rewrite the other channels.
            if change["change"] == "value" and path not in ("opacity", "scale.x"):
                continue
            path = (path, change["frame"]) if "frame" in change else path
            found.add((change["name"], path, change.get("old"), change.get("new"), change["by"]))
        assert found == expected
        self.see(agent, [name for name, *_ in found])
        self.told[agent] = {name: dict(facts) for name, facts in self.scene.items()}

    def step(self):
        agent, roll = self.chance.choice(AGENTS), self.chance.random()
        if roll < 0.3:
            self.desk.artist(f"{self.pick()[2]}; api.setFrame({self.chance.randrange(12)})")
            self.settle("artist")
        elif roll < 0.7:
            self.edit(agent)
        elif roll < 0.8:
            self.desk.ok("cavalry_execute_script", code=self.pick()[2], agent=agent)
            self.settle(agent)
        elif roll < 0.9 and self.scene:
            name = self.chance.choice(list(self.scene))
            self.desk.ok("cavalry_get_values", layer=name, attrs=["opacity"], agent=agent)
            self.see(agent, [name])
        else:
            self.ask(agent)


@pytest.mark.parametrize(("seed", "steps"), sampled([(0, 60), (1, 150), (2, 150)], [(0, 60)]))
def test_no_unseen_change_is_overwritten_and_all_are_told(desk, seed, steps):
    session = Session(desk, seed)
    for _ in range(steps):
        session.step()
    for agent in AGENTS:
        session.ask(agent)
    assert session.refusals > 0
