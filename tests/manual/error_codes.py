"""Brings docs/errors.md in step with the source: `uv run python -m tests.manual.error_codes`.

The codes, and the parts that give each, come from the source. Meanings are written in the page.
"""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "errors.md"
_HEADER = "| Code | From | Meaning |\n|---|---|---|\n"

# A file belongs to the first part that matches its path.
_PARTS = {
    "commands": r"/(cli|install|selfcheck)/|/(doctor|maintenance|hooks|selfcheck)\.py",
    "Cavalry": "cavalry/",
    "Cascadeur": "cascadeur/",
    "broker": "",
}
# Codes also travel in variables, so every constant of their shape counts unless it is named below.
_CODE = re.compile(
    r"""["']([A-Z]+(?:_[A-Z]+)+)["']"""
    r"""|(?:Refusal\(|Mismatch\(|ErrorInfo\(|Failure\(\s*"\w+",|code[:=])\s*"([A-Z]+)\""""
)
_NO_CODE = re.compile(
    # Variables, placeholders, and other programs' names
    r"MOTION_BROKER_\w+|CAVALRY_(HOST|PORT)|CASCADEUR_MCP_INSTANCE|CLAUDE_CONFIG_DIR|CODEX_HOME"
    r"|(REQUEST|SCENE)_ID|SQLITE_\w+|O_BINARY|\w+_BEZIER"
    # Values of a report's `status`
    r"|ACTION_REQUIRED|CONNECTED_WITH_WARNINGS|STATIC_\w*ONLY|READ_ONLY_LIVE|WOULD_\w+"
    r"|NOT_(CHECKED|EVALUATED|INSTALLED|REPORTED|RUNNING|VERIFIED)|ALREADY_INSTALLED"
    r"|MANAGED_HOOK_\w+|EXISTING_UNMANAGED_\w+|DESCRIPTOR_VALID_\w+|AVAILABLE_NOT_VALIDATED"
    r"|PREFLIGHT_PASSED|NO_PERSISTENT_RECOVERY_LOCK|VERIFIED_CHECKPOINT_READY"
)


def codes_in(source):
    found = (constant or word for constant, word in _CODE.findall(source))
    return {code for code in found if not _NO_CODE.fullmatch(code)}


def parts_by_code():
    parts = defaultdict(set)
    for folder in ("broker", "adapters", "host_side/motion_hosts"):
        for path in (ROOT / folder).rglob("*.[pj][ys]"):
            name = path.relative_to(ROOT).as_posix()
            part = next(part for part, pattern in _PARTS.items() if re.search(pattern, name))
            for code in codes_in(path.read_text(encoding="utf-8")):
                parts[code].add(part)
    return parts


def meanings_in(page):
    return dict(re.findall(r"^\| `(\w+)` \|[^|]*\| (.*) \|$", page.partition(_HEADER)[2], re.M))


def refreshed(page):
    meanings = meanings_in(page)
    rows = (
        f"| `{code}` | {', '.join(sorted(parts))} | {meanings.get(code, '')} |\n"
        for code, parts in sorted(parts_by_code().items())
    )
    return page.partition(_HEADER)[0] + _HEADER + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
