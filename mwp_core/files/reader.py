"""Read the rows of a problem file."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mwp_core.files.row import FileOptions, Row

NAMES = {
    "text": ("text", "original_text", "squestion", "question"),
    "equation": ("expression", "equation", "lequations"),
    "answer": ("answer", "ans", "lsolutions"),
    "id": ("id", "iindex"),
}
DETECT = FileOptions()


def read_rows(path: str | Path, options: FileOptions = DETECT) -> Iterator[Row]:
    content = sys.stdin.read() if str(path) == "-" else Path(path).read_text(encoding="utf-8-sig")
    between, decoder, number = re.compile(r"[\s,\[\]]*"), json.JSONDecoder(), 0
    position = 0
    while (gap := between.match(content, position)) and gap.end() < len(content):
        record, position = decoder.raw_decode(content, gap.end())
        number += 1
        yield _row(number, {name: _cell(value) for name, value in record.items()})


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _row(number: int, cells: dict[str, str]) -> Row:
    rest = dict(cells)
    rest.pop("segmented_text", None)
    found = {}
    for role, names in NAMES.items():
        found[role] = next((rest.pop(name) for name in list(rest) if name.lower() in names), "")
    if body := rest.pop("Body", ""):
        found["text"] = f"{body}{'' if body[-1] in '.,!?' else '.'} {found['text']}"
    if "####" in found["answer"]:
        found["equation"], found["answer"] = found["answer"], found["answer"].rpartition("####")[2].strip()
    return Row(number, found["text"], found["equation"], found["answer"], found["id"], rest, cells=cells)
