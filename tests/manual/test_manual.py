"""The manual is true: its calls run, its links lead somewhere, and it lists every error code."""

import json
import re

import pytest

from tests.manual import error_codes
from tests.manual.examples import DOCS, follow_tutorial

README = DOCS.parent / "README.md"


def links_in(page):
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_tutorial_ends_with_clean_work_on_disk(studio):
    results = follow_tutorial(studio)
    assert results["cavalry_check"].data["findings"] == []
    assert set(results["inspect_character_motion"].data["findings"]["counts"].values()) == {0}
    assert results["export_fbx"].data["options"]["end_frame"] == 40
    made = {path.name for path in (studio.root / "user" / "first-steps").iterdir()}
    assert made >= {"title.cv", "title.gif", "wave.casc", "wave.fbx"}


def test_every_error_code_in_the_source_is_explained():
    page = error_codes.PAGE.read_text(encoding="utf-8")
    assert page == error_codes.refreshed(page), "Run: uv run python -m tests.manual.error_codes"
    assert [code for code, meaning in error_codes.meanings_in(page).items() if not meaning] == []


def test_a_new_code_is_found_however_it_is_raised():
    source = """raise Refusal(\n "JAMMED", x); Failure("failed", "TORN"); c = 'NO_INK'; "PNG" """
    assert error_codes.codes_in(source) == {"JAMMED", "TORN", "NO_INK"}


def test_the_readme_links_every_page():
    assert set(DOCS.resolve().glob("*.md")) - {target for target, _ in links_in(README)} == set()


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in (README, *DOCS.glob("*.md"))
        for target, anchor in links_in(page)
        if not target.exists() or (anchor and anchor not in anchors_in(target))
    ]
    assert broken == []


@pytest.mark.slow
@pytest.mark.parametrize("app", ["cavalry", "cascadeur"])
def test_the_edits_in_an_app_s_pages_complete(studio, app):
    texts = (page.read_text(encoding="utf-8") for page in sorted(DOCS.glob(f"{app}*.md")))
    edits = re.findall(r'```json\n(\{"ops".*?)```', "".join(texts), re.S)
    assert edits
    broker = studio.broker("--simulate", "--app", app)
    if app == "cavalry":
        broker.ok("cavalry_edit", ops=[{"op": "comp", "name": "Promo"}])
    for edit in edits:
        broker.ok(f"{app}_edit", **json.loads(edit))
