"""From bytes to text in pieces, in whichever encoding the file was saved."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain

from mwp_core.errors import InputError

CHUNK_BYTES = 1 << 16
MAX_ROW_CHARACTERS = 1_000_000
TOO_LONG = f"the row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters"
UNDECODED = re.compile("[\ud800-\udfff]")
"""No decoded text holds a lone surrogate, so one marks bad bytes and spoils only its own row."""

_MARK_BAD_BYTES = "realmwp.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: ("\udcff", error.end))

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
_COMMON_HAN = re.compile("[的一是有多少了每共几幾个個题題目答案算式元米人年]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def decode(chunks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """The text, with every kind of line end as a line feed."""
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    encoding = _marked_encoding(first) or _checked(encoding, first) or _wide_encoding(first)
    pieces = _decode_as(chunks, encoding) if encoding else _decode_unmarked(chunks)
    after_return = False
    for piece in pieces:
        text = piece.removeprefix("\n") if after_return else piece
        after_return = piece.endswith("\r") if piece else after_return
        # Joined files leave marks in the middle, and old exports end in Ctrl-Z.
        yield text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").replace("\x1a", "")


def split_lines(pieces: Iterable[str]) -> Iterator[str | None]:
    """Lines without their ends. `None` stands for one past the limit, which is never held whole."""
    start, skipping = "", False
    for piece in pieces:
        *whole, rest = piece.split("\n")
        for end in whole:
            if not skipping:
                yield start + end if len(start) + len(end) <= MAX_ROW_CHARACTERS else None
            start, skipping = "", False
        if not skipping:
            start += rest
        if len(start) > MAX_ROW_CHARACTERS:
            yield None
            start, skipping = "", True
    if start:
        yield start


def _marked_encoding(head: bytes) -> str | None:
    return next((name for mark, name in _BYTE_ORDER_MARKS if head.startswith(mark)), None)


def _checked(encoding: str | None, head: bytes) -> str | None:
    if encoding is None:
        return None
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, UnicodeError):
        raise InputError(f"{encoding} is not an encoding; try utf-8, utf-16, gb18030 or cp1252") from None
    # Python's own decoders for these two insist on a mark.
    return {"utf-16": _wide_encoding(head) or "utf-16-le", "utf-32": "utf-32-le"}.get(name, name)


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 with no mark: read in the right byte order, it has digits and line ends."""
    if head.count(0) * 200 <= len(head):
        return None
    plain = {
        name: len(re.findall(r"[\t\n -~]", head.decode(name, "ignore")))
        for name in ("utf-16-le", "utf-16-be")
    }
    best = max(plain, key=plain.__getitem__)
    if plain[best] * 2 < head.count(0) or plain[best] < 2 * min(plain.values()):
        raise InputError("it is not text; save it as xlsx, CSV, JSON or plain text")
    return best if plain[best] > 1 else None


def _decode_as(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)(_MARK_BAD_BYTES)
    yield from map(decoder.decode, chunks)
    yield decoder.decode(b"", final=True)


def _decode_unmarked(chunks: Iterator[bytes]) -> Iterator[str]:
    # The first byte that tells encodings apart may come anywhere, so the choice waits for it.
    for chunk in chunks:
        if chunk.isascii():
            yield chunk.decode("ascii")
        else:
            sample = chunk + next(chunks, b"")
            yield from _decode_as(chain([sample], chunks), _likeliest_encoding(sample))


def _likeliest_encoding(sample: bytes) -> str:
    as_utf8 = _NOT_ASCII.findall(sample.decode("utf-8", _MARK_BAD_BYTES))
    if as_utf8.count("\udcff") * 3 <= len(as_utf8):
        return "utf-8"
    readings = {name: _NOT_ASCII.findall(sample.decode(name, "replace")) for name in ("gb18030", "cp950")}
    common = {name: len(_COMMON_HAN.findall("".join(found))) for name, found in readings.items()}
    chinese = max(common, key=common.__getitem__)
    if common[chinese] * 25 > len(readings[chinese]):
        return chinese
    # English saved on a Chinese system has its × and £ in GB18030; Western bytes read so give rare signs.
    if sum(map(_is_rare, readings["gb18030"])) * 4 <= len(readings["gb18030"]):
        return "gb18030"
    if len(b"".join(re.findall(rb"[\x80-\xff]{4,}", sample))) * 4 <= len(as_utf8):
        return "cp1252"
    raise InputError("its encoding cannot be told; name it with --encoding, or save it as UTF-8")


def _is_rare(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "Lo":
        return not character.encode("gb2312", "ignore")
    return category in ("Co", "Cn") or character == "\ufffd"
