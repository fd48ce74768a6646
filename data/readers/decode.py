"""Bytes to text, and text to lines."""

import re

from baseliner.nlp.errors import InputError

_USUAL = {"ascii": "UTF-8", "utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_LINE_END = re.compile(r"\r\n?")


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """(the text, the encoding used): the one named, or the first of the usual ones that fits."""
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except LookupError:
            raise InputError(f"Unknown encoding '{encoding}'. Use a name such as utf-8 or cp1251.") from None
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding}: {error}.") from None
    # The threshold is out of reach: odd but valid text must not be turned away as noise.
    fits = from_bytes(data, cp_isolation=list(_USUAL)[1:], threshold=1e9, preemptive_behaviour=False)
    match = min(fits, key=lambda match: list(_USUAL).index(match.encoding), default=None)
    if match is None or str(match).count("\0", 0, 4096) > max(2, min(len(data), 4096) // 50):
        raise InputError(
            f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark. "
            "Name its encoding with --encoding."
        )
    return str(match).removeprefix("\ufeff"), _USUAL[match.encoding]


def with_line_feeds(text: str) -> str:
    return _LINE_END.sub("\n", text) if "\r" in text else text


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, only CR and LF end a line."""
    lines = with_line_feeds(text).split("\n")
    return lines if lines[-1] else lines[:-1]
