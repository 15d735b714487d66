"""The workloads, and the command by which each engine runs one."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from digest import digest
from measure import PRODUCT

HERE = Path(__file__).resolve().parent
OURS = "pyglet-latin"
PEERS = ("duckdb", "polars", "pyspark", "bag", "pig")

_SORT_FIELDS = {
    "total_order": (3, 4),
    "word_count": (1, 0),
    "word_totals": (0,),
    "pricing_summary": (0, 1),
    "shipping_priority": (3, 0),
}
_ON_BAG = ("index", "index_small_files", "word_count")
# Pig needs further jars for these.
_NOT_ON_PIG = ("window", "json_to_parquet", "parquet_to_json", "gaps", "alarms")


@dataclass(frozen=True)
class Workload:
    script: Path

    @property
    def name(self) -> str:
        return self.script.stem

    @property
    def suite(self) -> str:
        return self.script.parent.name

    @property
    def input(self) -> str:
        """The suite whose data it reads."""
        return "classic" if self.suite == "classic" else "further"

    def runs_on(self, engine: str) -> bool:
        match engine:
            case "polars" | "pyspark":
                return self.suite == "classic"
            case "bag":
                return self.name in _ON_BAG
            case "pig":
                return self.name not in _NOT_ON_PIG
        return True

    def command(self, engine: str, data: Path, out: Path, flags: Sequence[str] = ()) -> list[str | Path]:
        """`flags` are for our own command."""
        job = ["-p", f"DATA={data}", "-p", f"OUT={out}", self.script]
        if engine == OURS:
            return [*PRODUCT, *flags, *job]
        if engine == "pig":
            return ["pig", "-x", "local", "-l", out.parent, *job]
        return [sys.executable, HERE / "peers" / f"on_{engine}.py", self.name, data, out]

    def digest(self, out: Path) -> str:
        return digest(out, _SORT_FIELDS.get(self.name, ()), "," if self.name == "word_totals" else "\t")


WORKLOADS = {script.stem: Workload(script) for script in sorted(HERE.glob("workloads/*/*.pig"))}
SUITES = sorted({each.suite for each in WORKLOADS.values()})


def is_installed(peer: str) -> bool:
    return bool(shutil.which("pig") if peer == "pig" else find_spec("dask" if peer == "bag" else peer))
