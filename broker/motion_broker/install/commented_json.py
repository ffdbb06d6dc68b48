"""JSON with comments and trailing commas, as some clients allow, edited so that both stay."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")
_read_value = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def plain(text: str) -> str:
    """With spaces in place of what JSON lacks, so that every position stays."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def edited(text: str, wanted: dict[str, Any]) -> str:
    """Changes only the members that differ."""
    if not plain(text).strip():
        text += "\n{}\n"
    while change := _first_change(text, plain(text).index("{"), wanted):
        text = change
    return text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _first_change(text: str, brace: int, wanted: dict[str, Any]) -> str | None:
    bare = plain(text)
    present, closed = _read_value(bare, brace)
    members = list(_members(bare, brace))
    for key, start, value_start, end in members:
        if key not in wanted:
            comma = re.compile(r"\s*,").match(_blanked(_COMMENT, text), end)
            rest = text[end : comma.end() - 1] + text[comma.end() :] if comma else text[end:]
            return _without_new_trailing_comma(text[:start].rstrip(" \t"), rest, bool(comma))
        if present[key] != wanted[key]:
            if isinstance(present[key], dict) and isinstance(wanted[key], dict):
                return _first_change(text, value_start, wanted[key])
            return text[:value_start] + _spelt(wanted[key], _indent(text, start)) + text[end:]
    for key in (key for key in wanted if key not in present):
        outer = _indent(text, closed - 1)
        indent = _indent(text, members[0].start) if members else f"{outer}  "
        member = f"\n{indent}{json.dumps(key, ensure_ascii=False)}: {_spelt(wanted[key], indent)}"
        # As the first member, it needs no comma behind another's comment.
        return text[: brace + 1] + member + ("," if members else f"\n{outer}") + text[brace + 1 :]
    return None


def _without_new_trailing_comma(before: str, after: str, had_comma: bool) -> str:
    bare = _blanked(_COMMENT, before).rstrip()
    if not had_comma and bare.endswith(","):
        before = before[: len(bare) - 1] + before[len(bare) :]
    return before + (after.removeprefix("\n") if before.endswith("\n") else after)


def _members(bare: str, brace: int) -> Iterator[_Member]:
    at = brace + 1
    while key := re.compile(rf"[\s,]*({_STRING})\s*:\s*").match(bare, at):
        _, at = _read_value(bare, key.end())
        yield _Member(json.loads(key[1]), key.start(1), key.end(), at)


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _spelt(value: Any, indent: str) -> str:
    unit = "\t" if "\t" in indent else "  "
    text = json.dumps(value, indent=unit, ensure_ascii=False, allow_nan=False)
    return text.replace("\n", f"\n{indent}")
