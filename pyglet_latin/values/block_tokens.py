"""The tokens of texts that may be whole files. The longer the texts, the more a call for each one can save."""

from typing import Any

import polars as pl

from pyglet_latin.values.task import evaluate, per_batch
from pyglet_latin.values.tokens import pieces

TOKEN, TIMES = "token", "times"
_WORTH_TRANSLATING, _WORTH_ARROW = 200, 2**16
"""Mean sizes of a text."""


def block_tokens(text: pl.Expr, delimiters: str, *, distinct: bool, counted: bool) -> pl.Expr:
    """Lists as from `pieces`, which `distinct` lets leave out repeats. If `counted`, they hold TOKEN with TIMES."""
    result = pl.List(pl.Struct({TOKEN: pl.String, TIMES: pl.Int64}) if counted else pl.String)
    first = delimiters[0]

    def split(texts: pl.Series) -> pl.Series:
        size = int(texts.str.len_bytes().sum()) // max(len(texts), 1)
        if size < _WORTH_TRANSLATING or not delimiters.isascii():
            found = evaluate(lambda each: pieces(each, delimiters), texts)
        else:
            table = bytes.maketrans(delimiters.encode(), first.encode() * len(delimiters))
            spaced = (data and data.translate(table) for data in texts.cast(pl.Binary))
            if distinct and size >= _WORTH_ARROW and not texts.has_nulls():
                return pl.concat(_each_once(data, first.encode(), counted).implode() for data in spaced)
            found = pl.Series(list(spaced), dtype=pl.Binary).cast(pl.String).str.split(first)
        if counted:
            return found.list.eval(pl.struct(pl.element().alias(TOKEN), pl.lit(1, pl.Int64).alias(TIMES)))
        return found.list.unique() if distinct else found

    return per_batch(split, [text], result)


def _each_once(data: bytes, delimiter: bytes, counted: bool) -> pl.Series:
    """Each token, with the delimiter before it, is a value of an Arrow array over the text's own bytes."""
    import numpy as np
    import pyarrow as pa

    data = b"".join((delimiter, data, delimiter))
    starts = np.flatnonzero(np.frombuffer(data, np.uint8) == delimiter[0]).astype(np.int64, copy=False)
    tokens = pa.Array.from_buffers(pa.large_string(), len(starts) - 1, [None, *map(pa.py_buffer, (starts, data))])
    if not counted:
        return _without_delimiter(tokens.unique())
    values, times = tokens.value_counts().flatten()
    return pl.DataFrame({TOKEN: _without_delimiter(values), TIMES: pl.Series(times)}).to_struct()


def _without_delimiter(tokens: Any) -> pl.Series:
    from pyarrow.compute import binary_replace_slice

    return pl.Series(binary_replace_slice(tokens, 0, 1, ""))
