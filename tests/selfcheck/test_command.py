import json

import pytest

from motion_broker.selfcheck.privacy import redact


def test_with_no_app_open_nothing_passes(selfcheck):
    assert selfcheck("cascadeur").finish(1).host["status"] == "skipped"


def test_a_report_of_version_1_is_replaced_by_one_with_the_same_fields(studio, selfcheck):
    first = {"format": "motion-broker.selfcheck", "version": 1, "ok": False, "interrupted": False}
    first |= {"motion_broker": "0.1.0", "python": "3.11.7", "system": "Linux x86_64", "hosts": []}
    (studio.root / "report.json").write_text(json.dumps(first))
    report = selfcheck("cascadeur").finish(1).report
    assert report.keys() == first.keys() and report["version"] == 1


@pytest.mark.parametrize(
    ("option", "name", "says"),
    [
        ("--out", "film.cv", "not an earlier report"),
        ("--out", "film.cv/report.json", "but it is a file"),
        ("--sample", "film.cv", "no .casc file"),
        ("--host", "nobody", "No host is called"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_overwritten(studio, option, name, says):
    (film := studio.root / "film.cv").write_text("work")
    out = studio.root / "report.json"
    ran = studio.run("selfcheck", "--out", str(out), option, str(studio.root / name))
    assert (ran.returncode, film.read_text(), out.exists()) == (1, "work", False)
    assert says in ran.stderr and "Traceback" not in ran.stderr


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("Cannot open /srv/Smith, Jo/My film.cv. Try again.", "Cannot open <path>. Try again."),
        (r"OSError('D:\\Jo Smith\\a.casc')", "OSError('<path>"),
        (r"No \\server\jo\a.cv", "No <path>"),
        (r"In C:\Users\Anna. B\film\x.cv", "In <path>"),
        ("Use one of: Big Film.casc (1), by ANNA", "Use one of: <private> (1), by <private>"),
        ("Annal 1/3 of samples/Cascy.casc", "Annal 1/3 of samples/Cascy.casc"),
    ],
)
def test_paths_and_names_are_taken_out(text, shared):
    assert redact(text, {"Anna", "Big Film.casc", "C:/Users/Anna. B", ""}) == shared
