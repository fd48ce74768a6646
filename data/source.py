"""An input file or folder, read once so that what is hashed is what is parsed."""

import errno
import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from baseliner.data.limits import refuse_expansion
from baseliner.nlp.errors import InputError

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
_GZIP = b"\x1f\x8b"
_HEAD = 1 << 16
_PASSING = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EAGAIN, errno.EBUSY, errno.ENOTCONN)
"""Faults of a disk or a shared folder, which are no fault of the data and are worth another try."""


def _visible(path: Path) -> bool:
    return path.name[0] != "." and path.name.lower() not in _CLUTTER


@dataclass(frozen=True)
class Source:
    """A file's bytes, or a folder's members in order of name."""

    name: str
    raw: bytes = b""
    members: dict[str, Source] | None = field(default=None, repr=False)

    @classmethod
    def read(cls, path: Path, name: str | None = None) -> Source:
        name = (name or str(path)).encode(errors="replace").decode()
        try:
            if not path.is_dir():
                return cls(name, path.read_bytes())
            visible = list(filter(_visible, path.iterdir()))
        except OSError as error:
            if error.errno in _PASSING:
                raise
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        members = [cls.read(member, str(PurePath(name, member.name))) for member in sorted(visible)]
        return cls(name, members={PurePath(member.name).name: member for member in members})

    @classmethod
    def head(cls, path: Path) -> Source:
        """The unpacked beginning of a file, or of a folder's first file. Errors are left to `read`."""
        with suppress(OSError, EOFError, zlib.error, ValueError):
            path = min(filter(_visible, path.iterdir())) if path.is_dir() else path
            if path.is_file():  # a pipe can be read only once
                with path.open("rb") as file:
                    return cls(
                        str(path), (gzip.open(file) if file.peek(2)[:2] == _GZIP else file).read(_HEAD)
                    )
        return cls("")

    @property
    def suffix(self) -> str:
        """The extension under any `.gz`, in lower case."""
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    def content(self) -> bytes:
        if not self.raw.startswith(_GZIP):
            return self.raw
        unpacked = io.BytesIO()
        try:
            with gzip.open(io.BytesIO(self.raw)) as file:
                while unpacked.write(file.read(1 << 24)):
                    refuse_expansion(self.name, len(self.raw), unpacked.tell())
            return unpacked.getvalue()
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged or cut-off gzip file: {error}.") from None

    def files(self) -> Iterator[Source]:
        if self.members is None:
            yield self
        for member in (self.members or {}).values():
            yield from member.files()

    def sha256(self) -> str:
        digest = hashlib.sha256(self.raw)
        for name, member in (self.members or {}).items():
            digest.update(f"{name}\0{member.sha256()}".encode())
        return digest.hexdigest()
