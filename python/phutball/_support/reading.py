"""Text files as people save them."""

from pathlib import Path
from typing import BinaryIO

from phutball._native import MAX_RECORD_BYTES, MAX_RECORDS_BYTES, NotationError


def read_text(source: Path | BinaryIO, *, many: bool = False) -> str:
    """The text of a file in UTF-8 or Windows-1252, or in what its byte order mark says."""
    from bs4 import UnicodeDammit  # It is slow to load.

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
    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = found.unicode_markup or ""
    if not text.strip():
        raise NotationError("the file is empty")
    if found.contains_replacement_characters or "\0" in text:
        raise NotationError(
            "this is not text in UTF-8, in Windows-1252, or in UTF-16 with a byte order mark"
        )
    return text
