"""Runs tasks on a `distributed` cluster, and turns what can go wrong there into messages."""

import asyncio
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

import dask.config
from dask.bag import Bag
from dask.utils import key_split, parse_timedelta
from distributed import Client, Future, KilledWorker, span
from distributed.client import FutureCancelledError
from distributed.shuffle._exceptions import P2POutOfDiskError

from pyglet_latin.engine.progress import progress
from pyglet_latin.engine.runners import LARGEST_TASK, Runner, graph_of
from pyglet_latin.errors import PigError

_TASKS_PER_MEMORY = 32
"""A task may need many times the size of its data, and finished partitions need room as well."""
_POLL_SECONDS = 0.25


class ClusterRunner(Runner):
    is_cluster = True

    def __init__(self, client: Client) -> None:
        self.client = client
        self._futures = WeakSet[Future[Any]]()
        self._patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._last_seen_workers = time.monotonic()
        with self._explained():
            while not (workers := self._workers()):
                time.sleep(_POLL_SECONDS)
        self.threads = sum(each["nthreads"] for each in workers)
        self.processes = len(workers)
        self.memory = min(each["memory_limit"] or sys.maxsize for each in workers)
        self.task_bytes = min(LARGEST_TASK, self.memory * self.processes // self.threads // _TASKS_PER_MEMORY)

    @contextmanager
    def job(self, name: str) -> Iterator[None]:
        try:
            with span(name):
                yield
        except BaseException:
            # A traceback would keep the futures, and so their tasks, alive.
            if self.client.status == "running":
                with suppress(OSError):
                    self.client.cancel(list(self._futures))
            raise

    def persist(self, bags: Sequence[Bag]) -> list[Bag]:
        graph, keys = graph_of(bags)
        with self._explained():
            futures = self.client.get(graph, keys, sync=False)
        self._futures.update(each for started in futures for each in started)
        return [
            Bag(dict(zip(own, started, strict=True)), bag.name, bag.npartitions)
            for bag, own, started in zip(bags, keys, futures, strict=True)
        ]

    def fetch(self, persisted: Bag, indices: Sequence[int], label: str | None = None) -> list[Any]:
        futures = [persisted.dask[persisted.name, index] for index in indices]

        async def gathered() -> list[Any]:
            return list(await self.client.gather(futures, asynchronous=True))

        result = asyncio.run_coroutine_threadsafe(gathered(), self.client.loop.asyncio_loop)  # type: ignore[union-attr]
        with self._explained(), progress(label, len(futures)) as show:
            while not result.done():
                with suppress(TimeoutError):
                    result.exception(_POLL_SECONDS)
                show(sum(each.done() for each in futures))
                if not result.done() and time.monotonic() > self._last_seen_workers + 2:
                    self._workers()
            return result.result()

    def _workers(self) -> list[dict[str, Any]]:
        """An error if there have been none for as long as Dask waits for a connection."""
        if self.client.status != "running":
            raise OSError("the connection is closed")
        workers = list(self.client.scheduler_info(n_workers=-1)["workers"].values())
        if workers:
            self._last_seen_workers = time.monotonic()
        elif time.monotonic() > self._last_seen_workers + self._patience:
            hint = "start workers, or wait longer with Dask's setting distributed.comm.timeouts.connect"
            raise PigError(f"the cluster has had no workers for {self._patience:g} seconds", hint=hint)
        return workers

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            reason = f"a task of {key_split(error.task)} ended its worker {error.allowed_failures + 1} times"
            raise PigError(
                reason, hint="it may need more than --memory-limit, or call a function that crashes"
            ) from error
        except P2POutOfDiskError as error:
            raise PigError("a worker's disk is full", hint="give the shuffle more room with --temp-dir") from error
        except (FutureCancelledError, asyncio.CancelledError, OSError) as error:
            if self.client.status == "running" and isinstance(error, OSError) and error.filename:
                raise
            raise PigError(f"the scheduler was lost, or it cancelled the job: {error}") from error
