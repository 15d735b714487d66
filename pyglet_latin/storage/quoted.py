"""Fields that may stand in double quotes. A quote opens one only at the start of a field, after any spaces."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import polars as pl

from pyglet_latin import limits
from pyglet_latin.errors import PigError
from pyglet_latin.plan.interfaces import InputFile
from pyglet_latin.storage.lines import Piece

RECORD_BYTES = 16 * 2**20
"""For a record with line breaks in it. A quote that is never closed would swallow the rest of a file."""
_UNCLOSED = "the file was cut short, or a quote is never closed"
_QUOTE = ord('"')
_INSIDE = '(?:[^"]|"")*'


@dataclass(frozen=True)
class Dialect:
    delimiter: str

    @property
    def _mark(self) -> str:
        return f"\\x{ord(self.delimiter):02x}"

    @property
    def _opening(self) -> str:
        return '"' if self.delimiter == " " else ' *"'

    @property
    def field(self) -> str:
        """A pattern for any field whose quotes are closed."""
        rest = f"[^{self._mark}\n]"
        first = f'[^{self._mark}\n" ]'
        spaces = "" if self.delimiter == " " else " *"
        return f'(?:{self._opening}{_INSIDE}"(?:[^{self._mark}\n"]{rest}*)?|{spaces}(?:{first}{rest}*)?)'

    @property
    def record(self) -> str:
        return f"{self.field}(?:{self._mark}{self.field})*"

    def regular(self, width: int) -> str:
        """A pattern for a record of so many fields that follows RFC 4180."""
        field = f'(?:"{_INSIDE}"|[^{self._mark}"]*)'
        return f"^{field}(?:{self._mark}{field}){{{width - 1}}}$"

    def split(self, records: pl.Expr) -> pl.Expr:
        """A quote that is never closed holds the rest of its record."""
        fields = (records + self.delimiter).str.extract_all(f"(?s){self.field}{self._mark}|.+")
        text = pl.element().str.head(-1)
        before, between, after = (pl.field(name) for name in "123")
        parts = text.str.extract_groups(f'(?s)^( *)"({_INSIDE})"?(.*)')
        joined = before + between.str.replace_all('""', '"', literal=True) + after
        inside = parts.struct.eval(joined=joined).struct.field("joined")
        return fields.list.eval(pl.when(text.str.contains(f"^{self._opening}")).then(inside).otherwise(text))

    def records(self, data: bytes) -> pl.Series:
        return pl.Series([data.decode()]).str.extract_all(f"{self.record}\n").explode().str.strip_suffix("\n")

    def with_line_feeds(self, data: bytes) -> bytes:
        """A carriage return outside quotes ends a line."""
        if b"\r" not in data:
            return data
        quoted = f'(?<![^{self._mark}\r\n]){self._opening}(?:[^"]++|"")*+"'
        return re.sub(f"({quoted})|\r\n?".encode(), lambda found: found[1] or b"\n", data)

    def scan(self, data: bytes, end: int) -> tuple[bool, bool]:
        """Whether `end` is inside quotes if the data starts outside them, and whether that is so however it starts.

        An odd run of quotes at the start of a field opens or closes. Anywhere else it closes, or is plain text.
        """
        inside = False
        starts = (self.delimiter.encode(), b"\n", b"\r")
        for start in _odd_runs(data, end):
            while start and data[start - 1] == ord(" ") != ord(self.delimiter):
                start -= 1
            if start and not data.endswith(starts, 0, start):
                return inside, True
            inside = not inside
        return inside, False

    def record_start(self, stream: IO[bytes], file: InputFile, offset: int) -> int:
        """Where the first record at or after the offset starts."""
        if not 0 < offset < file.size:
            return offset
        stream.seek(offset - 1)
        start = offset - 1 + len(stream.readline(limits.LINE_BYTES))
        inside = self._inside_at(stream, start)
        while inside and (line := stream.readline(limits.LINE_BYTES)):
            flips, sure = self.scan(line, len(line))
            inside = flips if sure else not flips
            _check_size(stream.tell() - start, file)
        return stream.tell()

    def _inside_at(self, stream: IO[bytes], offset: int) -> bool:
        """Looks back no further than it must, and leaves the stream at the offset."""
        window = 2**16
        while True:
            stream.seek(start := max(offset - window, 0))
            data = stream.read(offset - start)
            data = data if start else data.removeprefix(codecs.BOM_UTF8)
            inside, sure = self.scan(data, len(data))
            if sure or not start:
                return inside
            if window >= RECORD_BYTES and b'"' not in data.replace(b'""', b"")[1:]:
                return False
            window *= 4

    def whole_records(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """The same lines, in pieces that do not end inside quotes."""
        held: Piece | None = None
        for piece in pieces:
            if held:
                piece = held._replace(data=held.data + piece.data)
            end = self._closed_length(piece.data)
            _check_size(len(piece.data) - end, piece.file)
            if end:
                yield piece._replace(data=piece.data[:end])
            held = Piece(piece.file, piece.data[end:], piece.starts_file and not end) if end < len(piece.data) else None
        if held:
            line = held.data[:60].decode(errors="replace").partition("\n")[0]
            raise PigError(f"{held.file.url} ends inside quotes that open in the record {line!r}", hint=_UNCLOSED)

    def _closed_length(self, data: bytes) -> int:
        """The length of the data, less a record that is still open at its end."""
        end = len(data)
        while self.scan(data, end)[0]:
            end = data.rfind(b"\n", 0, next(_odd_runs(data, end))) + 1
        return end


def _odd_runs(data: bytes, end: int) -> Iterator[int]:
    """Where each run of an odd number of quotes starts, from `end` backwards."""
    while (last := data.rfind(b'"', 0, end)) >= 0:
        end = last
        while end and data[end - 1] == _QUOTE:
            end -= 1
        if (last - end) % 2 == 0:
            yield end


def _check_size(size: int, file: InputFile) -> None:
    if size > RECORD_BYTES:
        raise PigError(f"a quoted record in {file.url} is past the limit of {RECORD_BYTES:,} bytes", hint=_UNCLOSED)
