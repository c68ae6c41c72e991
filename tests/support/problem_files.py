"""A small model-written question bank, and ways to save it."""

import csv
import io
import json

import openpyxl

from mwp_core.files import FileOptions, read_rows

HEADER = ["id", "question", "equation", "answer", "grade"]
BANK = [
    ["q1", "学校买来5箱果汁，每箱24瓶，一共有多少瓶？", "24×5=120（瓶）", "120", "3"],
    ["q2", 'A 7.5 m ribbon, marked "red", loses 2.25 m; how much is left?', "x = 7.5 - 2.25", "5.25", "4"],
    ["q3", "Three times a number, plus 2, is 11. What is the number?", "3x+2=11", "3", "5"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in BANK]
EXPECTED = [(id, text, equation, answer, {"grade": grade}, "") for id, text, equation, answer, grade in BANK]


def as_csv(rows, separator=",", end="\n", **details):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end, **details).writerows(rows)
    return stream.getvalue()


def as_json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_xlsx(sheets, change=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def save(folder, content, name="bank"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, name="bank", **options):
    """The name has no ending unless one is given, so the format must be told from the content."""
    return list(read_rows(save(folder, content, name), FileOptions(**options)))


def summary(rows):
    return [(row.id, row.text, row.equation, row.answer, row.columns, row.error) for row in rows]
