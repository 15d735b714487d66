"""Text files as blocks of whole lines in UTF-8. Every format that has a record on each line starts here."""

import codecs
import io
import os
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import IO, NamedTuple

import polars as pl

from pyglet_latin import limits
from pyglet_latin.errors import PigError
from pyglet_latin.plan.interfaces import Batch, InputFile, Loader, Split, Wanted
from pyglet_latin.storage.compression import is_plain_local, is_splittable, open_input
from pyglet_latin.storage.paths import is_local
from pyglet_latin.values.task import current_task

ENCODING_SETTING = "pyglet.encoding"
ENCODING_ERRORS_SETTING = "pyglet.encoding.errors"
_SMALLEST_READ = 2**16
_COUNTED_AT_ONCE = 2**20
_MANY_FILES = 1000
_OPENING_FILES = Lock()
"""Two threads that both open small files spend their time handing each other the GIL."""
# Polars takes bytes that start with one of these for gzip, zlib or zstd, or drops them as a byte order mark.
_MISTAKEN_STARTS = b"\x1f\x78\x28\xef"


class Piece(NamedTuple):
    """Lines of one file, each ending in a line feed."""

    file: InputFile
    data: bytes
    starts_file: bool


@dataclass(frozen=True)
class Block:
    pieces: Sequence[Piece]

    @cached_property
    def data(self) -> bytes:
        return b"".join(piece.data for piece in self.pieces)

    def for_polars(self) -> tuple[bytes, int]:
        """The bytes to give a Polars reader, and the number of rows to drop from what it reads."""
        return (b"\n" + self.data, 1) if self.data[0] in _MISTAKEN_STARTS else (self.data, 0)

    def lines(self) -> pl.Series:
        data, extra = self.for_polars()
        return pl.scan_lines(data).collect().to_series().slice(extra)

    def runs(self, rows: int) -> list[tuple[InputFile, int]]:
        """For a batch with a row for each line."""
        if len(self.pieces) == 1:
            return [(self.pieces[0].file, rows)]
        return [(piece.file, occurrences(piece.data, b"\n")) for piece in self.pieces]

    def file_with(self, text: str) -> InputFile | None:
        return next((piece.file for piece in self.pieces if text.encode() in piece.data), None)

    def joined_lines(self, wanted: Wanted) -> Batch:
        """A row for each piece."""
        texts = pl.Series([piece.data for piece in self.pieces], dtype=pl.Binary).cast(pl.String)
        lines = sum(occurrences(piece.data, b"\n") for piece in self.pieces)
        frame = pl.DataFrame(dict.fromkeys(wanted.positions, texts))
        return Batch(frame, [(piece.file, 1) for piece in self.pieces], self.file_with, lines)

    def batch(self, frame: pl.DataFrame) -> Batch:
        """For a frame with a row for each line."""
        return Batch(frame, self.runs(frame.height), self.file_with)


class Encoding:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self.errors = settings.get(ENCODING_ERRORS_SETTING, "strict")
        try:
            self.name = codecs.lookup(settings.get(ENCODING_SETTING, "utf-8")).name
            codecs.lookup_error(self.errors)
        except LookupError as error:
            raise PigError(str(error)) from None
        self.is_native = self.name == "utf-8" and self.errors == "strict"

    def open(self, file: IO[bytes], newline: str | None = None) -> IO[str]:
        return io.TextIOWrapper(file, self.name, self.errors, newline)

    def failure(self, file: InputFile, error: UnicodeError) -> PigError:
        hint = "name its encoding, as in --encoding latin-1 or --encoding utf-16, or pass --encoding-errors replace"
        return PigError(f"{file.url} is not {self.name} text ({getattr(error, 'reason', error)})", hint=hint)


class LineLoader(Loader):
    """LF, CRLF and CR all end a line, and a byte order mark is dropped."""

    keeps_lone_cr = False

    def __init__(self, settings: Mapping[str, str]) -> None:
        self.encoding = Encoding(settings)

    @abstractmethod
    def parse(self, block: Block, wanted: Wanted) -> Batch: ...

    def can_split(self, file: InputFile) -> bool:
        return self.encoding.is_native and is_splittable(file.url)

    def read(self, splits: Sequence[Split], wanted: Wanted) -> Iterator[Batch]:
        blocks = self.blocks(splits, wanted.batch_bytes)
        turn = _OPENING_FILES if len(splits) > _MANY_FILES and is_local(splits[0].file.url) else nullcontext()
        while True:
            with turn:
                if (block := next(blocks, None)) is None:
                    return
            try:
                yield self.parse(block, wanted)
            except pl.exceptions.PolarsError, UnicodeError:
                for piece in block.pieces:
                    try:
                        piece.data.decode()
                    except UnicodeError as error:
                        raise self.encoding.failure(piece.file, error) from None
                raise

    def blocks(self, splits: Sequence[Split], block_bytes: int) -> Iterator[Block]:
        pieces: list[Piece] = []
        size = 0
        for split in splits:
            for piece in self.pieces(split, block_bytes):
                # A large piece starts a block, since joining it to others would copy it.
                if pieces and size + 4 * len(piece.data) > block_bytes:
                    yield Block(pieces)
                    pieces, size = [], 0
                pieces.append(piece)
                size += len(piece.data)
        if pieces:
            yield Block(pieces)

    def pieces(self, split: Split, size: int) -> Iterator[Piece]:
        starts_file = split.start == 0
        for data in (self.encoding.is_native and _small_file(split, size)) or self._chunks(split, size):
            data = data.removeprefix(codecs.BOM_UTF8) if starts_file else data
            if starts_file and 0 in data[:4] and data[:200].count(0) * 3 > len(data[:200]):
                what, cause = "files hold many null characters", "UTF-16; pass --encoding utf-16-le or utf-16-be"
                current_task().lose(what, 1, data[:20].decode(errors="replace"), cause, split.file.url)
            if b"\r" in data:
                data = data.replace(b"\r\n", b"\n")
                data = data if self.keeps_lone_cr else data.replace(b"\r", b"\n")
            if data:
                yield Piece(split.file, data if data.endswith(b"\n") else data + b"\n", starts_file)
            starts_file = False

    def _chunks(self, split: Split, size: int) -> Iterator[bytes]:
        with open_input(split.file.url) as file:
            yield from (
                self._raw(file, split, size) if self.encoding.is_native else self._decoded(file, split.file, size)
            )

    def _raw(self, file: IO[bytes], split: Split, size: int) -> Iterator[bytes]:
        # Looking ahead for the end of a line spares a copy of each block.
        looks_ahead = split.file.size > size and is_plain_local(split.file.url)
        if split.start == 0 and split.end >= split.file.size and not looks_ahead:
            while data := file.read(min(size, max(split.end + 1, _SMALLEST_READ))):
                yield data if data.endswith(b"\n") else data + _rest_of_line(file, split.file)
            return
        start = _line_start(file, split.file, split.start)
        while start < split.end:
            end = _line_start(file, split.file, min(start + size, split.end))
            file.seek(start)
            if not (data := file.read(end - start)):
                raise PigError(f"{split.file.url} changed while it was being read")
            yield data
            start = end

    def _decoded(self, file: IO[bytes], name: InputFile, size: int) -> Iterator[bytes]:
        with self.encoding.open(file) as text:
            try:
                while data := text.read(size):
                    rest = text.readline(limits.LINE_BYTES + 1)
                    limits.check(len(rest), limits.LINE_BYTES, f"the length of a line in {name.url}")
                    yield (data + rest).encode()
            except UnicodeError as error:
                raise self.encoding.failure(name, error) from None


def occurrences(data: bytes, mark: bytes) -> int:
    """NumPy counts one byte several times as fast as Python does, and without the GIL."""
    if len(mark) > 1 or len(data) < _COUNTED_AT_ONCE // 4:
        return data.count(mark)
    import numpy as np

    values = np.frombuffer(data, np.uint8)
    starts = range(0, len(values), _COUNTED_AT_ONCE)
    return sum(int(np.count_nonzero(values[start : start + _COUNTED_AT_ONCE] == mark[0])) for start in starts)


def _small_file(split: Split, largest: int) -> list[bytes] | None:
    """A small local file in one system call, since a buffered stream costs more than the reading."""
    url, size, _ = split.file
    if split.start or not 0 < split.end == size <= min(largest, _SMALLEST_READ) or not is_plain_local(url):
        return None
    descriptor = os.open(url, os.O_RDONLY)
    try:
        data = os.read(descriptor, size + 1)
    finally:
        os.close(descriptor)
    return [data] if len(data) == size else None


def _rest_of_line(file: IO[bytes], name: InputFile) -> bytes:
    rest = file.readline(limits.LINE_BYTES + 1)
    limits.check(len(rest), limits.LINE_BYTES, f"the length of a line in {name.url}")
    return rest


def _line_start(file: IO[bytes], name: InputFile, offset: int) -> int:
    """Where the first line at or after the offset starts."""
    if offset == 0 or offset >= name.size:
        return offset
    file.seek(offset - 1)
    return offset - 1 + len(_rest_of_line(file, name))
