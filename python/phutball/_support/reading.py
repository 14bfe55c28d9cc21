"""Text files as people save them."""

import codecs
from pathlib import Path
from typing import BinaryIO

from phutball._native import MAX_RECORD_BYTES, MAX_RECORDS_BYTES, NotationError

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def read_text(source: Path | BinaryIO, *, many: bool = False) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with or without a byte order mark."""
    if isinstance(source, Path):
        with source.open("rb") as file:
            return read_text(file, many=many)
    what, most = (
        ("a file of records", MAX_RECORDS_BYTES) if many else ("a record", MAX_RECORD_BYTES)
    )
    limit = 2 * most + 2  # That much in UTF-16.
    data = source.read(limit + 1)
    if len(data) > limit:
        raise NotationError(f"{what} may have {most} bytes, and this file has more")
    encodings = [name for mark, name in _MARKS.items() if data.startswith(mark)][:1]
    if not encodings and data.count(0) > len(data) / 8:
        # Moves and tags are mostly ASCII, whose upper byte is zero.
        encodings = ["utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"]
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if not text.strip():
            raise NotationError("the file is empty")
        if "\0" not in text:
            return text
    raise NotationError("this is not text in UTF-8, UTF-16 or Windows-1252")
