"""The simulator's dump as single facts, by which undos are judged. It shares no code with them."""

import re
from collections import Counter
from itertools import combinations, count

LAYER_SLOT = re.compile(
    r"((?:\w+\.)?(?:masks|trackMattes|deformers|filters|shapes|colorShaders|cameraTransform))\.(\d+)"
)
OWN = ("type", "name", "uuid", "user_data", "in_frame", "out_frame", "file")
STRUCTURES = ("parts", "slot", "slots", "curve", "inputs")


class Tokens:
    """Names each layer for life, through reused ids and rebuilding."""

    def __init__(self):
        self.known, self.numbers = {}, count()

    def follow(self, dump, rebuilt=()):
        earlier, self.known = self.known, {}
        for layer_id, layer in dump["layers"].items():
            token, uuid = earlier.get(layer_id, (None, None))
            if layer_id in rebuilt:
                token = rebuilt[layer_id]
            elif token is None or uuid != layer.get("uuid"):
                token = f"<{next(self.numbers)} {layer['name']}>"
            self.known[layer_id] = token, layer.get("uuid")
        return {layer_id: token for layer_id, (token, _) in self.known.items()}


def facts_of(dump, tokens):
    """By (layer, kind, path, detail). An order is a fact for each pair."""
    facts = {}
    for layer_id, layer in dump["layers"].items():
        token = tokens[layer_id]
        facts |= {(token, *rest): value for rest, value in _layer_facts(layer, tokens)}
        facts |= _pairs(token, "", [tokens[child] for child in layer.get("children", [])])
    return facts


def _pairs(token, path, names):
    return {(token, "order", path, tuple(sorted(p))): p[0] for p in combinations(names, 2)}


def _source(text, tokens):
    head, _, path = text.partition(".")
    return tokens.get(head, head), path


def _layer_facts(layer, tokens):
    yield ("holder", "", ""), (tokens.get(layer.get("parent") or layer.get("comp")), "")
    yield from (((name, "", ""), layer[name]) for name in OWN if name in layer)
    for marker in layer.get("markers", []):
        values = marker.get("values", {})
        yield ("marker", "", values.get("absTime", 0)), values.get("label", "")
    sources = {
        found[0]: _source(text, tokens)[0]
        for path, text in layer.get("inputs", {}).items()
        if (found := LAYER_SLOT.match(path)) and path[found.end() :] in ("", ".id", ".shader")
    }
    slots = {}
    for path, kinds in layer.get("slots", {}).items():
        if not LAYER_SLOT.fullmatch(f"{path}.0"):
            yield ("slots", path, ""), kinds
            continue
        seen, names = Counter(), []
        for slot in (f"{path}.{index}" for index in range(len(kinds))):
            source = sources.get(slot)
            seen[source] += 1
            slots[slot] = f"{path}.{source}{seen[source]}"
            names.append(slots[slot])
            yield ("slot", names[-1], ""), True
        yield from ((fact[1:], first) for fact, first in _pairs("", path, names).items())

    def named(kind):
        for path, value in layer.get(kind, {}).items():
            yield LAYER_SLOT.sub(lambda found: slots[found[0]], path), value

    for kind in ("parts", "values", "expressions"):
        yield from (((kind, path, ""), value) for path, value in named(kind))
    yield from ((("inputs", path, ""), _source(text, tokens)) for path, text in named("inputs"))
    for path, keys in named("keys"):
        yield ("curve", path, ""), True
        yield from ((("key", path, key["frame"]), key) for key in keys)
    for path, curve in named("curves"):
        yield from ((("loop", path, name), v) for name, v in curve.get("values", {}).items())
        for name, text in curve.get("inputs", {}).items():
            yield ("loop", path, name), _source(text, tokens)


def changes(first, second):
    """A pair that only one of the two has, has not changed its order."""
    return {
        fact
        for fact in first.keys() | second.keys()
        if first.get(fact) != second.get(fact)
        and (fact[1] != "order" or (fact in first and fact in second))
    }


def is_under(path, other):
    return f"{path}.".startswith(f"{other}.")


def without_edit(before, after, now):
    """What the scene must be once the edit is undone; and the facts that may be anything."""
    wanted = dict(now)
    edited = changes(before, after)
    for fact in edited:
        wanted.pop(fact, None)
        if fact in before:
            wanted[fact] = before[fact]
    keyed = {(token, path) for token, kind, path, _ in wanted if kind == "key"}
    # Nothing says where a moved layer belongs among those that were not there.
    moved = {name for fact in edited if fact[1] == "order" for name in fact[3]}
    free = {f for f in now if f[1] == "order" and f not in before and moved & set(f[3])}
    free |= {f for f in now | wanted if ".None" in f"{f[2:]}"}  # Empty slots cannot be told apart.
    for token, path in {(token, path) for token, kind, path, _ in edited if kind == "key"}:
        curve, value = (token, "curve", path, ""), (token, "values", path, "")
        if (token, path) in keyed:
            wanted[curve] = True
            wanted.pop(value, None)
        elif wanted.pop(curve, None):
            free.add(value)  # Another edit hid it under the first key.
            wanted = {f: v for f, v in wanted.items() if f[:3] != (token, "loop", path)}
    return wanted, free


def overlaps(before, after, now, redone):
    """The later changes that overlap the edit. `redone` are all that later steps have changed."""
    own, later = changes(before, after), changes(after, now)
    made = {fact[0] for fact in own if fact[1] == "type" and fact in after}
    changed = {fact[0] for fact in own}
    moved = {fact[0] for fact in own if fact[1] == "holder"}
    moved |= {name for fact in own if fact[1] == "order" for name in fact[3]}
    needed = changed | moved | {before[f][0] for f in own if isinstance(before.get(f), tuple)}
    swapped = {(token, path) for token, kind, path, _ in own if kind == "parts"}

    def overlap(fact):
        token, kind, path, detail = fact
        source, output = now[fact] if isinstance(now.get(fact), tuple) else (None, "")
        return (
            (token in made and kind != "order")
            or source in made
            or (kind == "type" and token in needed)
            or (path == "locked" and token in changed | moved)
            or (kind == "holder" and (token in moved or source in moved or token in needed))
            or (kind == "order" and bool((moved - made) & set(detail)))
            or any(source == layer and is_under(output, part) for layer, part in swapped)
            or any(_depend(mine, fact) for mine in own if mine[0] == token)
        )

    return (own & (later | redone)) | set(filter(overlap, later))


def _depend(mine, theirs):
    (_, my_kind, my_path, _), (_, kind, path, _) = mine, theirs
    if "order" in (my_kind, kind) or (my_kind, kind) == ("curve", "key"):
        return False
    if (my_kind, kind) == ("key", "loop"):
        return my_path == path
    return (my_kind in STRUCTURES and is_under(path, my_path)) or (
        kind in STRUCTURES and is_under(my_path, path)
    )
