"""Paths as a script writes them, and the file systems behind them. A local URL is a plain absolute path."""

import io
import os
import posixpath
import re
from collections.abc import Mapping
from contextlib import ExitStack
from getpass import getuser
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import unquote

from pyglet_latin.credentials import masked
from pyglet_latin.errors import PigError
from pyglet_latin.storage.hadoop import EXECTYPE_SETTING, DefaultFileSystem
from pyglet_latin.storage.streams import RemoteFile, explained

OBJECT_STORES = ("s3", "gs", "abfs")
_ALIASES = {"s3a": "s3", "s3n": "s3", "gcs": "gs", "abfss": "abfs", "az": "abfs", "swebhdfs": "webhdfs"}
_EXTRAS = {"s3": "s3", "gs": "gcs", "abfs": "azure", "http": "http", "https": "http", "webhdfs": "http", "hdfs": "hdfs"}
# A password may hold slashes, as a secret key of Amazon's does.
_ROOT = re.compile(
    r"(?P<scheme>[A-Za-z][\w+.:-]*)://(?:(?P<user>[^/:@]*):(?!\d+/)(?P<password>[^@]*)@)?(?P<host>[^/]*)"
)
_OPAQUE = re.compile(r"(?i:https?://)|\w+://.*::\w+://|\w+::https?://")
_READ_AHEAD = 4 * 2**20


class Workspace:
    """The working folder, which `cd` changes, and the settings that say what a path means."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self.settings = settings
        self.first_settings = dict(settings)
        """As the command line gave them."""
        self._default = DefaultFileSystem(settings)
        self._chosen: str | None = None

    @property
    def folder(self) -> str:
        return self._chosen or self.home()

    def change_to(self, url: str | None) -> None:
        self._chosen = url

    def home(self) -> str:
        """Where relative paths start until a `cd`."""
        root = self._root()
        return home_on(root) if root else os.getcwd()

    def local_folder(self) -> str:
        return self._chosen if self._chosen and is_local(self._chosen) else os.getcwd()

    def folders(self) -> list[str]:
        """Every folder that counts as the working one."""
        return [os.getcwd(), *([self._chosen] if self._chosen else [])]

    def resolve(self, path: str, *, local: bool = False) -> str:
        """The full URL, with no `.` or `..`. With `local`, a path that has no scheme is on this machine."""
        if not path.strip():
            raise PigError("the path is empty")
        if "\0" in path:
            raise PigError("a path cannot hold a null character")
        if is_opaque(path):
            return path
        if found := re.match(r"(?:file|local):(?://localhost(?=/))?(?=/)", path):
            return _normal("", path[found.end() :])
        root, rest = split_url(re.sub(r"^hdfs:/(?!/)", "hdfs:///", path))
        if root.endswith("://") and (default := self._default.root() or "").startswith(root):
            root = split_url(default)[0]
        if root:
            return _normal(root, rest)
        if path.startswith("/"):
            return _normal("" if local else self._root(), path)
        return _normal(*split_url(child(self.local_folder() if local else self.folder, path)))

    def _root(self) -> str:
        root = self._default.root()
        if root is None:
            mode = self.settings[EXECTYPE_SETTING]
            hint = (
                "pass -Dfs.defaultFS=hdfs://host:8020, set HADOOP_CONF_DIR, or pass -x local for this machine's files"
            )
            raise PigError(
                f"with -x {mode} a path is on the cluster's file system, but fs.defaultFS is unset", hint=hint
            )
        return split_url(root)[0]


def _normal(root: str, path: str) -> str:
    path = posixpath.normpath("/" + path.lstrip("/"))
    return root if root and path == "/" else root + path


def is_local(url: str) -> bool:
    return url.startswith("/") or not _ROOT.match(url)


def is_opaque(url: str) -> bool:
    """A web address, or a chain such as `zip://a.txt::s3://b/c.zip`. It names one file, and is no pattern."""
    return not is_local(url) and bool(_OPAQUE.match(url))


def split_url(url: str) -> tuple[str, str]:
    """The scheme and host, which are empty for a local path, and the path."""
    found = _ROOT.match(url)
    return (found[0], url[found.end() :]) if found else ("", url)


def protocol(url: str) -> str:
    scheme = found["scheme"].lower() if (found := _ROOT.match(url)) else "file"
    return _ALIASES.get(scheme, scheme)


def canonical(url: str) -> str:
    """One spelling for all the URLs of a place, to compare them by."""
    found = _ROOT.match(url)
    return f"{protocol(url)}://{found['host'].lower()}{url[found.end() :]}" if found else url


def child(folder: str, name: str) -> str:
    return f"{folder.removesuffix('/')}/{name}" if is_local(folder) else f"{folder}/{name}"


def parent(url: str) -> str:
    root, path = split_url(url)
    return _normal(root, posixpath.dirname(path))


def name_of(url: str) -> str:
    if is_opaque(url):
        url = url.partition("?")[0] if "http" in protocol(url) else url.partition("::")[0]
    return url.rpartition("/")[2]


def is_within(url: str, folder: str) -> bool:
    """A folder is within itself."""
    return url == folder or url.startswith(child(folder, ""))


def home_on(root: str) -> str:
    """As Hadoop has it."""
    return f"{root}/user/{os.environ.get('HADOOP_USER_NAME') or getuser()}"


def file_system(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path within it."""
    from fsspec.core import url_to_fs

    found, name = _ROOT.match(url), protocol(url)
    with explained("reach", url):
        try:
            if found is None or is_opaque(url):
                system, path = url_to_fs(url)
                return system, path
            # fsspec would take a `?`, `#` or `::` in the path for syntax, so it is shown only the root.
            root = f"s3://{found['host']}" if name == "s3" else name + found[0].removeprefix(found["scheme"])
            system, path = url_to_fs(f"{root}/", **_options(name, found))
        except ImportError as error:
            hint = f"pip install 'pyglet-latin[{_EXTRAS[name]}]'" if name in _EXTRAS else None
            raise PigError(f"{name}:// needs a library that is not installed: {error}", hint=hint) from None
    system.invalidate_cache()
    return system, path.rstrip("/") + url[found.end() :] or "/"


def _options(name: str, root: re.Match[str]) -> dict[str, Any]:
    if name == "s3" and root["user"]:
        return {"use_listings_cache": False, "key": unquote(root["user"]), "secret": unquote(root["password"])}
    if name in OBJECT_STORES:
        return {"use_listings_cache": False}
    return {"use_https": True} if root["scheme"] == "swebhdfs" else {}


def open_for_reading(url: str) -> IO[bytes]:
    """A buffered file that can seek."""
    if is_local(url):
        return open(url, "rb", io.DEFAULT_BUFFER_SIZE)
    system, path = file_system(url)
    with explained("read", masked(url)):
        if protocol(url) in ("http", "https"):
            return _download(system, path)
        options = {"block_size": _READ_AHEAD} if protocol(url) in OBJECT_STORES else {}
        return io.BufferedReader(RemoteFile(system, system.open(path, "rb", **options), url), 2**16)


def _download(system: Any, url: str) -> IO[bytes]:
    """A web server need not serve ranges of a file."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        system.get_file(url, file)
        file.seek(0)
        on_failure.pop_all()
    return file
