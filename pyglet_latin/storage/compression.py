"""Compression, chosen by a file's extension or by a script's settings."""

import bz2
import io
import logging
import lzma
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from pyglet_latin.errors import PigError
from pyglet_latin.storage.paths import is_local, is_opaque, name_of, open_for_reading
from pyglet_latin.storage.streams import explained

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_log = logging.getLogger("pyglet_latin")
_CHUNK = 2**17


class _Codec(NamedTuple):
    decompressor: Callable[[], Any]
    compressor: Callable[[], Any]


def _zstd() -> Any:
    """Python can be built without it."""
    with explained("use", "zstd"):
        return import_module("compression.zstd")


_BZIP2 = _Codec(bz2.BZ2Decompressor, bz2.BZ2Compressor)
_ZSTD = _Codec(
    lambda: _zstd().ZstdDecompressor(),
    lambda: _zstd().ZstdCompressor(options={_zstd().CompressionParameter.checksum_flag: True}),
)
_GZIP_FORMAT = 16 + zlib.MAX_WBITS
_CODECS = {
    ".gz": _Codec(lambda: zlib.decompressobj(_GZIP_FORMAT), lambda: zlib.compressobj(wbits=_GZIP_FORMAT)),
    ".deflate": _Codec(zlib.decompressobj, zlib.compressobj),
    ".bz2": _BZIP2,
    ".bz": _BZIP2,
    ".zst": _ZSTD,
    ".zstd": _ZSTD,
    ".xz": _Codec(lzma.LZMADecompressor, lzma.LZMACompressor),
}
_UNSUPPORTED = (".snappy", ".lzo", ".lzo_deflate", ".lz4")
_BY_JAVA_NAME = {
    "gzip": ".gz",
    "default": ".deflate",
    "deflate": ".deflate",
    "bzip2": ".bz2",
    "zstandard": ".zst",
    "zstd": ".zst",
    "xz": ".xz",
}
_SWITCHES = ("output.compression.enabled", "mapreduce.output.fileoutputformat.compress", "mapred.output.compress")
_CODEC_SETTINGS = (
    "output.compression.codec",
    "mapreduce.output.fileoutputformat.compress.codec",
    "mapred.output.compression.codec",
)


def extension_of(url: str) -> str:
    """The extension, if it is that of a compressed file."""
    extension = _last_extension(url)
    return extension if extension in _CODECS else ""


def is_compressed(url: str) -> bool:
    return bool(extension_of(url))


def is_plain_local(url: str) -> bool:
    extension = url[url.rfind(".") :].lower()
    return is_local(url) and extension not in _CODECS and extension not in _UNSUPPORTED


def is_splittable(url: str) -> bool:
    """Whether reading can start in the middle of the file."""
    return not is_compressed(url) and not is_opaque(url)


def output_extension(url: str, settings: Mapping[str, str]) -> str:
    """What the part files of an output end in."""
    if not any(settings.get(key, "").lower() == "true" for key in _SWITCHES):
        return ".bz2" if extension_of(url) == ".bz" else extension_of(url)
    name = next(filter(None, map(settings.get, _CODEC_SETTINGS)), "")
    if not name:
        return extension_of(url) or ".deflate"
    extension = _BY_JAVA_NAME.get(name.rpartition(".")[2].lower().removesuffix("codec"), "")
    if not extension:
        _log.warning("warning: the codec %s is not available, so text is stored uncompressed", name)
    return extension


@contextmanager
def open_input(url: str) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed."""
    extension = _last_extension(url)
    if extension in _UNSUPPORTED:
        raise PigError(f"{url} has a compression that cannot be read", hint="use gzip, bzip2, zstd or xz")
    with open_for_reading(url) as file:
        yield io.BufferedReader(_Decompressed(file, url, _CODECS[extension]), _CHUNK) if extension in _CODECS else file


@contextmanager
def compressing(file: IO[bytes], extension: str) -> Iterator[IO[bytes]]:
    with io.BufferedWriter(_Compressed(file, _CODECS[extension]), _CHUNK) as writer:
        yield writer


def _last_extension(url: str) -> str:
    name = name_of(url)
    return name[name.rfind(".") :].lower()


class _Decompressed(io.RawIOBase):
    """Reads one member after another. `bz2.open` and `lzma.open` would stop in silence at a damaged second one."""

    def __init__(self, file: IO[bytes], url: str, codec: _Codec) -> None:
        self._file = file
        self._url = url
        self._codec = codec
        self._member = codec.decompressor()
        self._pending = b""
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        view = memoryview(buffer).cast("B")
        try:
            data = self._next(len(view))
        except PigError:
            raise
        except Exception as error:
            raise PigError(f"{self._url} is truncated or corrupt: {error}") from None
        view[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _next(self, size: int) -> bytes:
        while not self._member.eof or self._start_member():
            data: bytes = self._member.decompress(self._pending, size)
            self._pending = getattr(self._member, "unconsumed_tail", b"")
            if data:
                return data
            if not self._member.eof:
                if not (more := self._file.read(_CHUNK)):
                    raise EOFError("it ends in the middle of the compressed data")
                self._pending += more
        return b""

    def _start_member(self) -> bool:
        """Zeros may pad a member."""
        self._pending = self._member.unused_data.lstrip(b"\0")
        while not self._pending:
            if not (more := self._file.read(_CHUNK)):
                return False
            self._pending = more.lstrip(b"\0")
        self._member = self._codec.decompressor()
        return True


class _Compressed(io.RawIOBase):
    def __init__(self, file: IO[bytes], codec: _Codec) -> None:
        self._file = file
        self._compressor = codec.compressor()
        self._position = 0

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def write(self, data: Any) -> int:
        self._file.write(self._compressor.compress(data))
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._file.write(self._compressor.flush())
