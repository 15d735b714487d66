"""A folder that every worker can reach, for rows that must not stay in one worker's memory."""

from collections.abc import Buffer
from dataclasses import dataclass
from io import BytesIO
from uuid import uuid4

import polars as pl

from pyglet_latin.storage.paths import file_system, open_for_reading


def to_bytes(frame: pl.DataFrame) -> bytes:
    """Polars locks a frame while it writes it, and deadlocks with any thread that touches that frame meanwhile."""
    # In the newest format, a part of a frame would take along all the texts that its tuples and bags were cut from.
    return frame.clone().write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue()


def from_bytes(data: Buffer) -> pl.DataFrame:
    return pl.read_ipc_stream(BytesIO(data))


@dataclass(frozen=True)
class Spool:
    parent: str
    """A folder that exists, and that its owner removes."""

    def write(self, frame: pl.DataFrame) -> str:
        system, folder = file_system(f"{self.parent}/_spool")
        system.makedirs(folder, exist_ok=True)
        name = uuid4().hex
        with system.open(f"{folder}/{name}", "wb") as file:
            file.write(to_bytes(frame))
        return name

    def read(self, name: str) -> pl.DataFrame:
        with open_for_reading(f"{self.parent}/_spool/{name}") as file:
            return from_bytes(file.read())
