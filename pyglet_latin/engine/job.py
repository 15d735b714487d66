"""One run of a plan: it makes stages, learns their sizes, and adds up their counters."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import polars as pl
from dask.bag import Bag
from dask.system import CPU_COUNT

from pyglet_latin.engine.flow import Flow, call, make_bag, references
from pyglet_latin.engine.partitions import Partition, Summary, gather, gather_within, summarize
from pyglet_latin.engine.runners import LARGEST_TASK, MEGABYTE, Runner
from pyglet_latin.engine.spool import Spool
from pyglet_latin.errors import PigError
from pyglet_latin.plan.operators import Origin
from pyglet_latin.values.task import Counters

SPLIT_SETTING = "pig.maxCombinedSplitSize"
_WORTH_A_TASK = MEGABYTE
_PARTITIONS_PER_MEMORY = 12
_MOST_LAZY_LINKS = 200_000
"""A lazy job shuffles by plain tasks, and each partition of the result then depends on each of the input."""


@dataclass(frozen=True)
class Stage:
    """A relation as a bag of frames. In a lazy job `size` is a guess, and there are no summaries."""

    bag: Bag
    size: int
    summaries: Sequence[Summary] = ()

    @property
    def rows(self) -> int:
        return sum(each.rows for each in self.summaries)

    def flow(self) -> Flow:
        return Flow.over(self.bag, self.size)


class Job:
    def __init__(self, runner: Runner | None, settings: Mapping[str, str], spool: Spool | None = None) -> None:
        """With no runner the job is lazy: it only builds a graph, which any scheduler can compute."""
        self.runner = runner
        self.settings = dict(settings)
        self.spool = spool
        self.counters = Counters()
        self.threads = runner.threads if runner else CPU_COUNT
        self.processes = runner.processes if runner else 1
        self.chosen_bytes = whole_setting(settings, SPLIT_SETTING)
        self.task_bytes = self.chosen_bytes or (runner.task_bytes if runner else LARGEST_TASK)

    def gather(self) -> partial[Partition]:
        """Ends a task. One that gives far more than it can hold, as a large gzip file or a CROSS may, spools it."""
        if self.runner is None or self.spool is None:
            return partial(gather)
        room = self.runner.memory // self.threads * self.processes // 16
        return partial(gather_within, self.spool, min(room, 8 * self.runner.task_bytes))

    def stage(self, flow: Flow, origin: Origin, first_seed: int = 0) -> Stage:
        bag = flow.to_bag(origin, self.settings, lambda index: self.gather(), first_seed)
        return self.run([bag])[0] if self.runner else Stage(bag, flow.size)

    def run(self, bags: Sequence[Bag]) -> list[Stage]:
        """Compute the bags as one graph. Their partitions stay where they are, and only summaries come back."""
        assert self.runner
        summaries = [make_bag("summary", (call(summarize, each) for each in references(bag)), [bag]) for bag in bags]
        persisted = self.runner.persist([*bags, *summaries])
        stages = []
        for bag, summary in zip(persisted, persisted[len(bags) :], strict=False):
            found: list[Summary] = self.runner.fetch(summary, range(summary.npartitions), bag.name.partition("-")[0])
            self.counters.absorb(each.counters for each in found)
            stages.append(self._with_spooled(bag, found))
        return stages

    def stream(self, flow: Flow, origin: Origin) -> Iterator[pl.DataFrame]:
        """Brings the rows here, one partition at a time."""
        assert self.runner
        [bag] = self.runner.persist([flow.to_bag(origin, self.settings, lambda index: self.gather())])
        for index in range(bag.npartitions):
            [partition] = self.runner.fetch(bag, [index])
            self.counters.absorb([partition.counters])
            yield from partition.frames()

    def value(self, bag: Bag) -> Any:
        """The one small result of a bag."""
        assert self.runner
        return self.runner.fetch(self.runner.persist([bag])[0], [0])[0]

    def _with_spooled(self, bag: Bag, summaries: list[Summary]) -> Stage:
        """Each spooled piece becomes a partition of its own."""
        if any(each.spooled for each in summaries):
            calls, pieces = [], []
            for partition, summary in zip(references(bag), summaries, strict=True):
                calls += [call(each.read) for each in summary.spooled] or [call(copy, partition)]
                pieces += [Summary(each.rows, each.size, Counters()) for each in summary.spooled] or [summary]
            bag, summaries = make_bag("spooled", calls, [bag]), pieces
        return Stage(bag, sum(each.size for each in summaries), summaries)

    def scan_bytes(self, total: int) -> int:
        """The bytes of input for one task: few enough to keep every thread busy to the end."""
        if self.chosen_bytes:
            return self.chosen_bytes
        # Within one process, Polars' threads even out what is left of uneven tasks.
        rounds = ceil(total / self.task_bytes / self.threads) * (1 if self.processes == 1 else 2)
        tasks = self.threads * max(rounds, 1)
        return max(ceil(total / tasks), 1 if self.processes > 1 else _WORTH_A_TASK)

    def _holds_at_once(self, size: int) -> bool:
        """Within one process Polars' own threads share a partition, so a shuffle serves only to bound memory."""
        memory = self.runner.memory if self.runner and self.runner.is_cluster else 0
        room = min(memory // _PARTITIONS_PER_MEMORY, 8 * self.task_bytes)
        return self.processes == 1 and not self.chosen_bytes and size <= max(2 * self.task_bytes, room)

    def partition_count(self, stages: Sequence[Stage]) -> int:
        """For a shuffle."""
        size, inputs = sum(stage.size for stage in stages), sum(stage.bag.npartitions for stage in stages)
        count = ceil(size / self.task_bytes)
        if self._holds_at_once(size):
            return 1
        if self.chosen_bytes:
            count = min(count, max(2 * inputs, size // MEGABYTE))
        elif self.processes > 1:
            count = min(ceil(size / _WORTH_A_TASK), self.threads * ceil(count / self.threads))
        return max(count if self.runner else min(count, max(_MOST_LAZY_LINKS // inputs, 16)), 1)


def whole_setting(settings: Mapping[str, str], name: str) -> int | None:
    text = settings.get(name)
    if text is not None and not text.removeprefix("-").isdecimal():
        raise PigError(f"{name} must be a whole number, not {text!r}")
    return int(text) if text and int(text) > 0 else None
