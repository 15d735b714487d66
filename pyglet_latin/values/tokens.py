"""Java's StringTokenizer: each delimiter is one character, and no token is empty."""

import polars as pl

from pyglet_latin.values.dtypes import as_tuple


def pieces(text: pl.Expr, delimiters: str) -> pl.Expr:
    """A list of the tokens, with empty texts between neighbouring delimiters."""
    if not delimiters:
        return pl.when(text.is_not_null()).then(pl.list(text))
    first, *others = dict.fromkeys(delimiters)
    return (text.str.replace_many(others, [first] * len(others)) if others else text).str.split(first)


def tokenize(text: pl.Expr, delimiters: str) -> pl.Expr:
    return pieces(text, delimiters).list.filter(pl.element() != "").list.eval(as_tuple([pl.element()]))


def tokenize_each(text: pl.Expr, delimiters: pl.Expr) -> pl.Expr:
    """With delimiters that differ from row to row."""
    run_of_others = (
        pl.when(delimiters == "").then(pl.lit("(?s).+")).otherwise("[^" + delimiters.str.escape_regex() + "]+")
    )
    return text.str.extract_all(run_of_others).list.eval(as_tuple([pl.element()]))
