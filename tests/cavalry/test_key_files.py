"""Keys from CSV files, as spreadsheets save them."""

import pytest

from tests.cavalry.test_edit import create, keys_of

pytestmark = pytest.mark.parametrize("shared_desk", ["resident"], indirect=True)
PLAIN = "frame,x,tint\n0,1.5,red\n10,-1200,\n"
FILES = {
    "plain": PLAIN.encode(),
    "BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac lines": PLAIN.replace("\n", "\r").encode(),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no BOM": PLAIN.encode("utf-16-be"),
    "semicolons": b"Frame; X ;tint\n10;-1.200;\n0;1,5;rgb(255, 0, 0)\n",
    "quoted decimal commas": b'frame,x,tint\n0,"1,5",red\n10,-1200,\n',
    "grouped thousands": b'frame,x,tint\n0,1.5,red\n10.0,"-1,200"\n',
    "title and empty rows": "Größe, 2026;;\n;;\nframe;x;tint\n\n0;1,5;red\n;;\n10;-1200;\n".encode(
        "cp1252"
    ),
    "stated separator": b"sep=|\nframe|x|tint\n0|1.5|red\n10|-1200|\n",
}


@pytest.fixture
def keying(desk, tmp_path):
    desk.edit(create("star", "Star"))

    def ops(data, columns=None, **fields):
        (tmp_path / "keys.csv").write_bytes(data)
        where = {"file": str(tmp_path / "keys.csv"), "columns": columns or {"position.x": "x"}}
        return [create("null", "First"), {"op": "key", "layer": "Star", **where, **fields}]

    return ops


@pytest.mark.parametrize("form", FILES)
def test_each_filled_cell_becomes_a_key(desk, keying, form):
    desk.edit(*keying(FILES[form], {"position.x": "x", "fill": "tint"}, easing="SlowOut"))
    keys = keys_of(desk, "Star")
    assert keys["position.x"] == [(0, 1.5), (10, -1200)]
    assert keys["material.materialColor.r"] == [(0, 255)]
    assert desk.layer("Star")["keys"]["position.x"][0]["easing"] == "SlowOut"


@pytest.mark.parametrize(
    ("data", "columns", "words"),
    [
        (b"frame,xs\n0,1\n", None, "no column `x`. Did you mean `xs`? Its columns are: frame, xs"),
        (b"Title\ntime;x\n0;1,5\n", None, "no column `frame`"),
        (b"frame,x,x\n0,1,2\n", None, "2 columns `x`"),
        (b"frame,x\n0,1\n\n0,2\n", None, "row 4, column `frame`: row 2 has frame 0 too"),
        (b"frame,x\n0,1\n", {"position": "x", "position.x": "x"}, "would collide"),
        (b"frame,x\n0.5,1\n", None, "row 2, column `frame`: a key needs a whole frame"),
        (b"frame,x\n0,1\n1,n/a\n", None, "row 3, column `x`: 'n/a' is not a number"),
        (b"frame,x\n0,1\n1,1e999\n", None, "is not a number"),
        (b'frame,x\n0,"1,234"\n', None, "decimals or grouped thousands"),
        (b"frame;x\n0;1.234\n", None, "decimals or grouped thousands"),
        (b"frame;x\n0;1.5\n1;1,5\n", None, "both decimal points and decimal commas"),
        (b"frame,x\n0,1,5\n", None, "row 2 has more cells"),
        (b'frame,x\n0,"1\n1,2\n', None, "quotation marks"),
        (b"frame,x\n0,50\n7,150\n", {"opacity": "x"}, "the row of frame 7"),
        (b"frame,x\n0,\n", None, "nothing in column `x`"),
        (b"frame,x\n", None, "no rows"),
        (b"", None, "is empty"),
        (bytes(range(256)), None, "is not text"),
        ("frame,x\n0,1\n Длинный\n".encode("cp1251"), None, "encoding cannot be told"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_before_any_change(
    desk, keying, data, columns, words
):
    error = desk.refused("cavalry_edit", ops=keying(data, columns))
    assert (words in error["message"], error["op_index"]) == (True, 1), error


def test_a_file_must_be_there_and_stands_in_for_frame_and_values(desk, keying, tmp_path):
    assert "just one of" in desk.refused("cavalry_edit", ops=keying(b"", frame=0))["message"]
    absent = keying(b"", file=str(tmp_path / "absent.csv"))
    assert desk.refused("cavalry_edit", ops=absent)["code"] == "FILE_NOT_FOUND"
