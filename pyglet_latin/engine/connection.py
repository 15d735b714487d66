"""Reaches the cluster that the user names, or starts one that listens on loopback alone."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, NamedTuple

import dask.config
from dask.system import CPU_COUNT
from dask.utils import parse_bytes
from distributed import Client, LocalCluster, Nanny
from distributed.system import MEMORY_LIMIT
from distributed.utils import silence_logging_cmgr

from pyglet_latin.engine.options import ClusterOptions, arena_setting
from pyglet_latin.errors import PigError

_log = logging.getLogger("pyglet_latin")
_LOOPBACK = "127.0.0.1"
_SMALLEST_MEMORY = 300 * 10**6
# A terminal sends Ctrl-C to the workers too. A handler, unlike SIG_IGN, is not passed on to STREAM's commands.
_OUTLIVE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, lambda *_: None)"
# Looking for cycles among the libraries' objects would take a fifth of a second, at the start and at the end.
_COLLECT_SELDOM = "import atexit, gc\ngc.set_threshold(100_000)\natexit.register(gc.freeze)"
_AMPLE_MEMORY = 4 * 10**9
"""For each thread. With less, workers give freed memory back at once; with more, they keep it, which is faster."""
_FRUGAL = {
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:100,muzzy_decay_ms:0",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_TRIM_THRESHOLD_": str(2**16),
    "MALLOC_MMAP_THRESHOLD_": str(2**17),
}
_GENEROUS = {
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:3000",
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
}
_MESSAGE_SECONDS = 0.001
_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "1TB",
    # Dask's defaults leave too little room for what Polars needs while a task runs.
    "distributed.worker.memory.target": 0.2,
    "distributed.worker.memory.spill": 0.5,
    "distributed.p2p.comm.buffer": "50 MiB",
    "distributed.p2p.storage.buffer": "50 MiB",
}
_WITHOUT_DASHBOARD = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


class Connection(NamedTuple):
    client: Client
    folder: str | None = None
    """A temporary folder, if the cluster was started here."""


@contextmanager
def connect(options: ClusterOptions) -> Iterator[Connection]:
    with ExitStack() as stack:
        if options.scheduler:
            stack.enter_context(silence_logging_cmgr(logging.CRITICAL))
            yield Connection(stack.enter_context(_client_of(options.scheduler)))
            return
        if options.temp_dir:
            os.makedirs(options.temp_dir, exist_ok=True)
        parent = options.temp_dir or dask.config.get("temporary-directory")
        folder = stack.enter_context(TemporaryDirectory(prefix="pyglet-latin-", dir=parent, ignore_cleanup_errors=True))
        settings = _SETTINGS | (_WITHOUT_DASHBOARD if options.dashboard is None else {})
        # What the user has set in Dask's own configuration stands.
        chosen = dask.config.collect()
        stack.enter_context(
            dask.config.set({key: each for key, each in settings.items() if dask.config.get(key, None, chosen) is None})
        )
        cluster = stack.enter_context(_local_cluster(options, os.path.abspath(folder)))
        if options.dashboard is not None:
            _log.warning("Dashboard: %s", cluster.dashboard_link)
        client = stack.enter_context(Client(cluster, set_as_default=False))
        # Dask holds messages back for up to 10 ms to send them together, which each stage would wait for.
        for stream in (client.scheduler_comm, *cluster.scheduler.stream_comms.values()):
            stream.interval = _MESSAGE_SECONDS
        yield Connection(client, os.path.abspath(folder))


def _client_of(scheduler: str) -> Client:
    is_file = os.path.isfile(scheduler)
    if not is_file and ":" not in scheduler:
        raise PigError(f"{scheduler} is neither a scheduler file nor an address such as tcp://host:8786")
    try:
        return Client(**{"scheduler_file" if is_file else "address": scheduler}, set_as_default=False)
    except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        raise PigError(f"cannot reach the scheduler at {scheduler}: {error}") from error


def _local_cluster(options: ClusterOptions, folder: str) -> LocalCluster:
    workers = options.workers or 1
    threads = options.threads or max(CPU_COUNT // workers, 1)
    memory = _memory_limit(options.memory_limit) if options.memory_limit else MEMORY_LIMIT // workers
    environment = {"POLARS_MAX_THREADS": str(threads)} | (_FRUGAL if memory < _AMPLE_MEMORY * threads else _GENEROUS)
    environment["_RJEM_MALLOC_CONF"] += f",{arena_setting(threads)}"
    spawned = {"worker_class": _Nanny, "env": environment, "preload": [_OUTLIVE_CTRL_C, _COLLECT_SELDOM]}
    # Dask's transport within a process would look up this machine's address by way of a public one.
    return LocalCluster(
        protocol="tcp://",
        host=_LOOPBACK,
        n_workers=workers,
        threads_per_worker=threads,
        processes=bool(options.workers),
        memory_limit=memory,
        local_directory=folder,
        dashboard_address=f"{_LOOPBACK}:{options.dashboard or 0}",
        scheduler_kwargs={"dashboard": options.dashboard is not None},
        silence_logs=logging.CRITICAL,
        **(spawned if options.workers else {}),
    )


def _memory_limit(written: str) -> int:
    try:
        limit = parse_bytes(written)
    except ValueError:
        raise PigError(f"{written!r} is not a size such as 2GB") from None
    if limit < _SMALLEST_MEMORY:
        raise PigError(f"a memory limit of {written} is too small: a worker needs 300MB at least")
    return limit


class _Nanny(Nanny):
    """A spawned process would run the user's main file again, unless that seems to be a package's `__main__`."""

    _starting: ClassVar[list[ModuleSpec | None]] = []

    async def instantiate(self) -> Any:
        # glibc reads its settings when a process starts.
        self.pre_spawn_env |= {name: value for name, value in self.env.items() if name.startswith("MALLOC_")}
        main = sys.modules["__main__"]
        self._starting.append(getattr(main, "__spec__", None))
        main.__spec__ = ModuleSpec("__main__", None)
        try:
            return await super().instantiate()
        finally:
            main.__spec__ = self._starting.pop()
