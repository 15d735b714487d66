"""Where a job is to run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClusterOptions:
    scheduler: str | None = None
    workers: int | None = None
    threads: int | None = None
    memory_limit: str | None = None
    dashboard: int | None = None
    temp_dir: str | None = None
    in_process: bool = False
    """Never start a cluster, however large the input."""

    @property
    def demands_cluster(self) -> bool:
        return any(each is not None for each in (self.scheduler, self.workers, self.dashboard))


def arena_setting(threads: int) -> str:
    """For jemalloc. With few arenas, what one of Polars' threads frees another uses again."""
    return f"narenas:{threads // 2 or 1}"
