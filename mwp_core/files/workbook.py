"""The sheets of an xlsx file, a row at a time.

openpyxl is not used here: it keeps every shared string in memory, cannot tell an empty cell from a formula
with no saved value in one pass, and reads Chinese Excel's built-in date formats as plain numbers.
"""

import math
import posixpath
import re
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from mwp_core.errors import InputError, LimitError
from mwp_core.files.cells import Line, SheetCell, cell_text, column_index
from mwp_core.files.decoding import CHUNK_BYTES, MAX_ROW_CHARACTERS, TOO_LONG
from mwp_core.files.number_formats import date_cell, number_cell

MAX_UNPACKED_BYTES = 2 << 30
MAX_EXPANSION = 200
_ALWAYS_UNPACKED_BYTES = 16 << 20
_STRINGS_IN_MEMORY_BYTES = 8 << 20
_REFERENCE = re.compile(r"[A-Z]{1,3}(?=\d)")
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NO_VALUE = "is a formula with no saved value; open the file in a spreadsheet and save it again"


@dataclass(frozen=True)
class Sheet:
    name: str
    part: str
    hidden: bool


@contextmanager
def open_workbook(stream: IO[bytes]) -> Iterator["Workbook"]:
    with SpooledTemporaryFile(_STRINGS_IN_MEMORY_BYTES) as strings:
        with _reporting_damage():
            archive = zipfile.ZipFile(stream)
            workbook = Workbook(archive, strings)
        with archive:
            yield workbook


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ParseError,
        LookupError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InputError("the workbook is damaged or was cut short; save it again") from error


class Workbook:
    def __init__(self, archive: zipfile.ZipFile, strings: IO[bytes]) -> None:
        _check_size(archive)
        self._archive = archive
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("it is an archive or document, but not an xlsx workbook; save it as xlsx or CSV")
        parts, by_type = {}, {}
        for link in self._elements("xl/_rels/workbook.xml.rels", "Relationship"):
            part = posixpath.normpath(posixpath.join("/xl", link.attrib["Target"])).lstrip("/")
            parts[link.attrib["Id"]] = by_type[posixpath.basename(link.attrib["Type"])] = part
        self.sheets: list[Sheet] = []
        self._from_1904 = False
        for element in self._elements("xl/workbook.xml", "sheet", "workbookPr"):
            fields = {_local(name): value for name, value in element.items()}
            self._from_1904 |= fields.get("date1904") in ("1", "true")
            if _local(element.tag) == "sheet":
                hidden = fields.get("state", "visible") != "visible"
                self.sheets.append(Sheet(fields["name"], parts[fields["id"]], hidden))
        self._formats = self._number_formats(by_type["styles"]) if "styles" in by_type else []
        self._strings, self._string_ends = strings, array("Q", [0])
        if "sharedStrings" in by_type:
            for item in self._elements(by_type["sharedStrings"], "si"):
                self._string_ends.append(self._string_ends[-1] + strings.write(_text(item).encode()))

    def lines(self, sheet: Sheet) -> Iterator[Line]:
        with _reporting_damage():
            merges = self._merges(sheet)
            merged: dict[int, tuple[int, object]] = {}
            number = 0
            for row in self._elements(sheet.part, "row"):
                number = int(row.get("r", number + 1))
                values = self._values(row)
                if not values:
                    continue
                # A grade merged down over several problems belongs to each of them.
                values = {index: value for index, (last, value) in merged.items() if number <= last} | values
                merged |= {index: (last, values.get(index, "")) for index, last in merges.get(number, ())}
                if sum(len(cell_text(value)) for value in values.values()) > MAX_ROW_CHARACTERS:
                    yield Line(number, [], TOO_LONG)
                else:
                    yield Line(number, [values.get(index, "") for index in range(max(values) + 1)])

    def _elements(self, part: str, *names: str) -> Iterator[Element]:
        """Each element with one of the names, whole; nothing that has been passed stays in memory."""
        with self._archive.open(part) as stream:
            parents: list[Element] = []
            wanted = None
            for event, element in iterparse(stream, ("start", "end")):
                if wanted is not None and element is not wanted:
                    continue
                if event == "start":
                    parents.append(element)
                    wanted = element if _local(element.tag) in names else None
                    continue
                if wanted is not None:
                    yield wanted
                wanted = None
                parents.pop()
                if parents:
                    parents[-1].remove(element)

    def _number_formats(self, part: str) -> list[str | int]:
        """The format of each cell style."""
        codes, numbers = {}, []
        for group in self._elements(part, "numFmts", "cellXfs"):
            if _local(group.tag) == "numFmts":
                codes = {int(entry.attrib["numFmtId"]): entry.attrib["formatCode"] for entry in group}
            else:
                numbers = [int(style.get("numFmtId", 0)) for style in group]
        return [codes.get(number, number) for number in numbers]

    def _merges(self, sheet: Sheet) -> dict[int, set[tuple[int, int]]]:
        """By first row, the column and last row of each merged range. They are listed after the cells."""
        merges: dict[int, set[tuple[int, int]]] = {}
        with self._archive.open(sheet.part) as stream:
            tail = b""
            while chunk := stream.read(CHUNK_BYTES):
                for column, first, last in _MERGED.findall(tail + chunk):
                    if first != last:
                        merges.setdefault(int(first), set()).add((column_index(column.decode()), int(last)))
                tail = chunk[-64:]
        return merges

    def _values(self, row: Element) -> dict[int, object]:
        values: dict[int, object] = {}
        index = -1
        for cell in row:
            reference = _REFERENCE.match(cell.get("r", ""))
            index = column_index(reference[0]) if reference else index + 1
            if len(cell) and (value := self._value(cell)) != "":
                values[index] = value
        return values

    def _value(self, cell: Element) -> str | SheetCell:
        children = {_local(child.tag): child for child in cell}
        kind = cell.get("t", "n")
        saved = (children["v"].text or "") if "v" in children else ""
        formula = (children["f"].text or "") if "f" in children else None
        if "is" in children:
            return _text(children["is"])
        if formula is not None and not saved and not (kind == "str" and "v" in children):
            return SheetCell(f"={formula}", formula=formula, fault=_NO_VALUE)
        if not saved or kind == "str":
            return _unescaped(saved)
        if kind == "s":
            start, end = self._string_ends[int(saved)], self._string_ends[int(saved) + 1]
            self._strings.seek(start)
            return self._strings.read(end - start).decode()
        if kind == "b":
            return "TRUE" if saved == "1" else "FALSE"
        if kind == "d":
            return date_cell(saved.removesuffix("T00:00:00"))
        if kind == "e" or not math.isfinite(float(saved)):
            return SheetCell(saved, formula=formula or "", fault=f"is the spreadsheet error {saved}")
        style = int(cell.get("s", 0))
        number_format = self._formats[style] if style < len(self._formats) else 0
        number = number_cell(float(saved), number_format, from_1904=self._from_1904)
        return replace(number, formula=formula) if formula else number


def _check_size(archive: zipfile.ZipFile) -> None:
    # zipfile never unpacks more than a part's declared size, so the declared sizes can be trusted.
    parts = [part for part in archive.infolist() if "/media/" not in part.filename]
    unpacked = sum(part.file_size for part in parts)
    if unpacked > MAX_UNPACKED_BYTES:
        raise LimitError(f"the workbook unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB; use CSV")
    if unpacked > max(_ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * sum(part.compress_size for part in parts)):
        raise LimitError(f"the workbook unpacks to over the limit of {MAX_EXPANSION} times its size; use CSV")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _text(item: Element) -> str:
    """Plain or formatted text, without the pronunciation guides kept beside it."""
    runs = [item, *(child for child in item if _local(child.tag) == "r")]
    return _unescaped("".join(part.text or "" for run in runs for part in run if _local(part.tag) == "t"))


def _unescaped(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n")
