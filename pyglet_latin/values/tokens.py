"""Java's StringTokenizer: each delimiter is one character, and no token is empty."""

from collections.abc import Callable
from functools import partial

import polars as pl

from pyglet_latin.values.dtypes import as_tuple
from pyglet_latin.values.task import evaluate, per_batch

_WORTH_TRANSLATING, _WORTH_ARROW = 200, 2**16
"""Mean sizes of a text, from which a call for each text costs less than it saves."""


def pieces(text: pl.Expr, delimiters: str, *, distinct: bool = False) -> pl.Expr:
    """A list of the tokens, with empty texts between neighbouring delimiters."""
    if not delimiters:
        return pl.when(text.is_not_null()).then(pl.list(text))
    first, *others = dict.fromkeys(delimiters)
    found = (text.str.replace_many(others, [first] * len(others)) if others else text).str.split(first)
    return found.list.unique() if distinct else found


def pieces_of_blocks(text: pl.Expr, delimiters: str, *, distinct: bool) -> pl.Expr:
    """The same, for texts that may be whole files."""
    if not delimiters.isascii():
        return pieces(text, delimiters, distinct=distinct)
    first = delimiters[0]
    table = bytes.maketrans(delimiters.encode(), first.encode() * len(delimiters))

    def prepared(texts: pl.Series) -> pl.Series:
        size = int(texts.str.len_bytes().sum()) // max(len(texts), 1)
        if size < _WORTH_TRANSLATING:
            return evaluate(partial(pieces, delimiters=delimiters, distinct=distinct), texts)
        if distinct and size >= _WORTH_ARROW:
            return _changed(texts, lambda data: _each_once(data.translate(table), first.encode())).str.split(first)
        translated = _changed(texts, lambda data: data.translate(table))
        return evaluate(partial(pieces, delimiters=first, distinct=distinct), translated)

    return per_batch(prepared, [text], pl.List(pl.String))


def _changed(texts: pl.Series, change: Callable[[bytes], bytes]) -> pl.Series:
    return pl.Series([data and change(data) for data in texts.cast(pl.Binary)], dtype=pl.Binary).cast(pl.String)


def _each_once(data: bytes, delimiter: bytes) -> bytes:
    """Without repeated tokens. Each, with the delimiter before it, is a value of an array over the text's own bytes."""
    import numpy as np
    import pyarrow as pa

    data = b"".join((delimiter, data, delimiter))
    starts = np.flatnonzero(np.frombuffer(data, np.uint8) == delimiter[0]).astype(np.int64, copy=False)
    tokens = pa.Array.from_buffers(pa.large_binary(), len(starts) - 1, [None, *map(pa.py_buffer, (starts, data))])
    once = tokens.unique()
    return bytes(once.buffers()[2][: once.total_values_length])


def tokenize(text: pl.Expr, delimiters: str) -> pl.Expr:
    return pieces(text, delimiters).list.filter(pl.element() != "").list.eval(as_tuple([pl.element()]))


def tokenize_each(text: pl.Expr, delimiters: pl.Expr) -> pl.Expr:
    """With delimiters that differ from row to row."""
    run_of_others = (
        pl.when(delimiters == "").then(pl.lit("(?s).+")).otherwise("[^" + delimiters.str.escape_regex() + "]+")
    )
    return text.str.extract_all(run_of_others).list.eval(as_tuple([pl.element()]))
