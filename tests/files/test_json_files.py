"""JSON in its several shapes, the public sets' layouts, and streaming."""

import contextlib
import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mwp_core.errors import InputError
from mwp_core.files import read_rows
from mwp_core.files.decoding import MAX_ROW_CHARACTERS
from mwp_core.files.json_values import json_values
from tests.support.problem_files import (
    BANK,
    EXPECTED,
    HEADER,
    RECORDS,
    as_csv,
    as_json_lines,
    read,
    save,
    summary,
)

DATASETS = Path(__file__).parents[3] / "shared" / "datasets"
SHAPES = {
    "lines": as_json_lines(RECORDS),
    "lines in UTF-16": as_json_lines(RECORDS).replace("\n", "\r\n\r\n").encode("utf-16"),
    "lines with a comment": "# exported today\n" + as_json_lines(RECORDS),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("gb18030"),
    "array with a record a line": "[\n" + as_json_lines(RECORDS).replace("\n", ",\n") + "]",
    "fenced array": f"```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
    "run of objects": "\n".join(json.dumps(record, indent=4) for record in RECORDS),
    "run on one line": "".join(map(json.dumps, RECORDS)),
    "wrapped": json.dumps({"version": 2, "result": {"items": RECORDS}}, indent=1),
    "keyed by id": json.dumps({r["id"]: {k: v for k, v in r.items() if k != "id"} for r in RECORDS}),
    "array of rows": json.dumps([HEADER, *BANK]),
}


@pytest.mark.parametrize("content", SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_same_rows(tmp_path, content):
    assert summary(read(tmp_path, content, "misnamed.csv")) == EXPECTED


@pytest.mark.parametrize("size", [1, 7, 300])
def test_values_may_be_cut_anywhere_between_reads(size):
    text = json.dumps(RECORDS, indent=2)
    pieces = iter([text[start : start + size] for start in range(0, len(text), size)])
    assert [value for _, value in json_values(text, pieces, lambda record: True)] == RECORDS


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {
                "id": "7",
                "original_text": "3加4是多少",
                "segmented_text": "3 加 4",
                "equation": "x=3+4",
                "ans": "7",
            },
            ("7", "3加4是多少", "x=3+4", "7", {}),
        ),
        (
            {"iIndex": 12, "sQuestion": " Add 3 and 4.", "lEquations": ["X=(3.0+4.0)"], "lSolutions": [7.0]},
            ("12", "Add 3 and 4.", "X=(3.0+4.0)", "7", {}),
        ),
        (
            {"ID": "a", "Body": "Al has 3 and gets 4", "Question": "How many?", "Answer": 7.0, "Type": "Sum"},
            ("a", "Al has 3 and gets 4. How many?", "", "7", {"Type": "Sum"}),
        ),
        (
            {"question": "Add 600 and 400.", "answer": "It is <<600+400=1000>>1,000.\n#### 1,000"},
            ("", "Add 600 and 400.", "It is <<600+400=1000>>1,000.\n#### 1,000", "1,000", {}),
        ),
        (
            {"题干": "小明有3个，又买4个", "问题": "共几个？"},
            ("", "小明有3个，又买4个。共几个？", "", "", {}),
        ),
        ({"text": "Add 3 and 4.", "answer": "3+4=7"}, ("", "Add 3 and 4.", "3+4=7", "7", {})),
        (
            {"text": "Halve it.", "answer": 5e-07, "tags": ["a"], "note": None},
            ("", "Halve it.", "", "0.0000005", {"tags": '["a"]'}),
        ),
        ("Add 3 and 4.", ("", "Add 3 and 4.", "", "", {})),
    ],
)
def test_layouts(tmp_path, record, expected):
    assert summary(read(tmp_path, json.dumps([record]))) == [(*expected, "")]


@pytest.mark.parametrize(
    ("name", "count"),
    [("math23k/math23k_test.json", 1000), ("mawps/mawps_single.json", 1987), ("svamp/SVAMP.json", 1000),
     ("gsm8k/test.jsonl", 1319), ("ape210k/valid.ape.json", 5000)],
)  # fmt: skip
def test_the_public_sets_are_read_whole(name, count):
    if not (DATASETS / name).exists():
        pytest.skip(f"the public set {name} is absent")
    assert (
        sum(bool(r.text and r.equation and r.answer and not r.error) for r in read_rows(DATASETS / name))
        == count
    )


@pytest.mark.parametrize(
    "bad",
    [
        '{"text": "cut',
        '{"text": oops}',
        "17",
        '{"id": "x"}',
        '{"text": "\\ud800"}',
        '{"a":' + "[" * 5000,
        '{"a": "%s"}',
    ],
    ids=lambda bad: bad[:16],
)
@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("frame", [("", "\n", ""), ("[\n", ",\n", "\n]")], ids=["lines", "array"])
def test_a_broken_record_spoils_no_other(tmp_path, bad, place, frame):
    items = list(map(json.dumps, RECORDS))
    items.insert(place, bad.replace("%s", "x" * (MAX_ROW_CHARACTERS + 200_000)))
    rows = read(tmp_path, frame[0] + frame[1].join(items) + frame[2], "bank.json")
    broken = rows.pop(place)
    assert (broken.number, bool(broken.error)) == (place + 1, True)
    assert summary(rows) == EXPECTED


def test_an_array_cut_short_says_so(tmp_path):
    *whole, last = read(tmp_path, json.dumps(RECORDS)[:-1])
    assert summary(whole) == EXPECTED
    assert "cut short" in last.error


def test_unknown_keys_are_listed_and_can_be_chosen(tmp_path):
    content = as_json_lines([{"frage": "Add 3 and 4."}])
    with pytest.raises(InputError, match="--text-column from: frage"):
        read(tmp_path, content)
    assert read(tmp_path, content, text_column="frage")[0].text == "Add 3 and 4."


@pytest.mark.parametrize("shape", ["array", "wrapped", "lines", "csv"])
def test_a_large_file_is_never_held_whole(tmp_path, shape):
    records = [{"text": "How many are 3 and 4?", "note": "x" * 20_000}] * 500
    content = {
        "array": lambda: json.dumps(records),
        "wrapped": lambda: json.dumps({"name": "bank", "data": records}),
        "lines": lambda: as_json_lines(records),
        "csv": lambda: as_csv([records[0], *(record.values() for record in records)]),
    }
    path = save(tmp_path, content[shape]())
    tracemalloc.start()
    try:
        assert sum(not row.error for row in read_rows(path)) == len(records)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


FRAGMENTS = [*'{}[]",;\t\n: \0#', '"text"', "text", "answer", "题目", "1,5", "1.250", "3+4"]
FRAGMENTS += ["How many are 3 and 4?", '{"text": "a"}', '"data": [{']


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.binary(max_size=40))
def test_anything_gives_rows_or_one_clear_error(tmp_path, content):
    with contextlib.suppress(InputError):
        assert all(row.text or row.error for row in read(tmp_path, content))
