"""The values in JSON Lines, a JSON array or a run of objects, one at a time, going on past broken ones."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from mwp_core.files.decoding import MAX_ROW_CHARACTERS, TOO_LONG, split_lines

_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"(?:[\s,]+|(?://|#)[^\n]*\n|```\w*)*")
_NOT_DATA = ("#", "//", "```")
_NEXT_OBJECT = re.compile(r'(?<=[}\n])[\s,]{0,80}(?=\{\s*")')
_INNER_ARRAY = re.compile(r'"\s*:\s*(?=\[\s*\{)')
_OPENING = re.compile(r'\s*(?:\{\s*["\'}]|\[\s*(?:[{\["]|\]\s*\Z))')
_OVERLAP = 256
_MAX_WRAPPING = 4


@dataclass(frozen=True)
class Broken:
    reason: str


def looks_like_json(head: str, suffix: str) -> bool:
    lines = _first_lines(head)
    if _OPENING.match("".join(lines)):
        return True
    if suffix in (".json", ".jsonl", ".ndjson"):
        return any(line.startswith(("{", "[", '"')) for line in lines)
    return sum(line.startswith('{"') for line in lines) * 2 > len(lines)


def json_values(
    head: str, pieces: Iterator[str], is_problem: Callable[[dict[str, object]], bool]
) -> Iterator[tuple[int, object]]:
    """Each value with its row number. `head` is a copy of the start of `pieces`."""
    if _is_one_a_line(_first_lines(head)):
        return _line_values(pieces)
    return zip(count(1), _Scanner(pieces, is_problem).values())


def _first_lines(head: str) -> list[str]:
    lines = (line.strip() for line in head.split("\n", 200)[:200])
    return [line for line in lines if line and not line.startswith(_NOT_DATA)][:10]


def _is_one_a_line(lines: list[str]) -> bool:
    if len(lines) < 2 or lines[0].startswith("[") or lines[0].endswith(("[", "{")):
        return False
    return lines[0].endswith("}") or lines[1].startswith("{") or not lines[0].startswith("{")


def _invalid(error: Exception) -> Broken:
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep, or a number is too long"
    return Broken(f"it is not valid JSON ({re.sub(r'( starting)? at$', '', cause).lower()})")


def _line_values(pieces: Iterator[str]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(split_lines(pieces), 1):
        if line is None:
            yield number, Broken(TOO_LONG)
            continue
        rest = line.strip()
        while rest and not rest.startswith(_NOT_DATA):
            try:
                value, end = _DECODER.raw_decode(rest)
            except (ValueError, RecursionError) as error:
                value, end = _invalid(error), len(rest)
            rest = rest[end:].lstrip(", \t")
            if rest and not rest.startswith(("{", *_NOT_DATA)):
                value, rest = Broken("it is not valid JSON (text follows the value)"), ""
            yield number, value


class _Scanner:
    """Holds little more than one row's worth of a text that may be one endless line."""

    def __init__(self, pieces: Iterator[str], is_problem: Callable[[dict[str, object]], bool]) -> None:
        self._pieces = pieces
        self._is_problem = is_problem
        self._text = ""
        self._at = 0

    def values(self) -> Iterator[object]:
        while first := self._peek():
            if first == "[":
                yield from self._array()
                continue
            value = self._value()
            if not isinstance(value, Broken):
                yield from self._unwrapped(value) or [value]
            elif self._opens_wrapper():
                while self._skip_to(_INNER_ARRAY):
                    yield from self._array()
            else:
                yield value
                self._skip_to(_NEXT_OBJECT)

    def _array(self) -> Iterator[object]:
        self._at += 1
        while (first := self._peek()) != "]":
            if not first:
                yield Broken("the file ends before its array does, so it may have been cut short")
                return
            value = self._value()
            yield value
            if isinstance(value, Broken) and not self._skip_to(_NEXT_OBJECT):
                return
        self._at += 1

    def _unwrapped(self, value: object, depth: int = 0) -> list[object]:
        """The problems inside `{"data": [...]}` or `{"id-1": {...}, "id-2": {...}}`."""
        if not isinstance(value, dict) or self._is_problem(value) or depth > _MAX_WRAPPING:
            return []
        if all(isinstance(inner, dict) for inner in value.values()) and any(
            map(self._is_problem, value.values())
        ):
            return [{"id": key, **inner} for key, inner in value.items()]
        found: list[object] = []
        for key, inner in value.items():
            if not isinstance(inner, list):
                found += self._unwrapped(inner, depth + 1)
            elif key in ("problems", "questions") or any(
                isinstance(item, dict) and self._is_problem(item) for item in inner
            ):
                found += inner
        return found

    def _opens_wrapper(self) -> bool:
        """Whether the value that could not be read whole holds an array of problems, to read one by one."""
        start = self._at
        array = _INNER_ARRAY.search(self._text, start)
        if array is None or _NEXT_OBJECT.search(self._text, start + 1, array.start()):
            return False
        self._at = array.end() + 1
        self._peek()
        try:
            first, _ = _DECODER.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):
            first = None
        self._at = start
        return isinstance(first, dict) and self._is_problem(first)

    def _value(self) -> object:
        """The next value, which is passed over unless it is broken."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                cut_off = isinstance(error, json.JSONDecodeError) and (
                    error.msg.startswith("Unterminated") or error.pos > len(self._text) - _OVERLAP
                )
                if cut_off and len(self._text) - self._at > MAX_ROW_CHARACTERS:
                    return Broken(TOO_LONG)
                if not (cut_off and self._read_more()):
                    return _invalid(error)
            else:
                self._at = end
                return value

    def _peek(self) -> str:
        """The next character that matters, or nothing at the end."""
        while True:
            gap = _GAP.match(self._text, self._at)
            self._at = gap.end() if gap else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _skip_to(self, pattern: re.Pattern[str]) -> bool:
        while not (found := pattern.search(self._text, self._at + 1)):
            self._at = max(self._at, len(self._text) - _OVERLAP)
            if not self._read_more():
                self._at = len(self._text)
                return False
        self._at = found.end()
        return True

    def _read_more(self) -> bool:
        piece = next(self._pieces, None)
        if piece is not None:
            self._text, self._at = self._text[self._at :] + piece, 0
        return piece is not None
