"""Positions in text as Java counts them: a character beyond the basic plane, such as an emoji, takes two."""

import polars as pl

from pyglet_latin.values.patching import mostly
from pyglet_latin.values.task import per_batch

_WIDE = "[\U00010000-\U0010ffff]"
_JOINING = ("CR", "Extend", "ZWJ", "SpacingMark", "Prepend", "L", "V", "T")
_WIDE_OR_JOINING = "[" + _WIDE + "".join(rf"\p{{gcb={each}}}" for each in _JOINING) + "]"


def length(text: pl.Expr) -> pl.Expr:
    return per_batch(_lengths, [text], pl.UInt32())


def _lengths(texts: pl.Series) -> pl.Series:
    lengths = texts.str.len_chars()
    return lengths + texts.str.count_matches(_WIDE) if _any_wide(texts) else lengths


def _any_wide(texts: pl.Series) -> bool:
    """One search of all the texts costs a fraction of one search of each."""
    is_ascii = texts.str.len_chars().sum() == texts.str.len_bytes().sum()
    return not is_ascii and bool(texts.str.join("").str.contains(_WIDE).item())


def _has_wide(text: pl.Expr, *others: pl.Expr) -> pl.Expr:
    return per_batch(_are_wide, [text], pl.Boolean())


def _are_wide(texts: pl.Series) -> pl.Series:
    return texts.str.contains(_WIDE) if _any_wide(texts) else pl.repeat(False, len(texts), eager=True)


def _units(text: str) -> str:
    """With each wide character as its two halves."""
    return "".join(map(chr, memoryview(text.encode("utf-16")).cast("H")[1:]))


def substring(text: pl.Expr, start: pl.Expr, stop: pl.Expr) -> pl.Expr:
    """The stop may lie past the end. Null where Java would refuse the positions."""

    def fast(text: pl.Expr, start: pl.Expr, stop: pl.Expr) -> pl.Expr:
        valid = (start >= 0) & (start <= stop) & (start <= text.str.len_chars())
        return pl.when(valid).then(text.str.slice(start, (stop.cast(pl.Int64) - start).clip(0)))

    def slow(text: str, start: int, stop: int) -> str | None:
        units = _units(text)
        if not 0 <= start <= min(stop, len(units)):
            return None
        # Java writes half of a character as a question mark.
        joined = units[start:stop].encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        return joined.encode(errors="replace").decode()

    return mostly(fast, _has_wide, slow, [text, start, stop], pl.String())


def index_of(text: pl.Expr, part: pl.Expr, start: pl.Expr) -> pl.Expr:
    def fast(text: pl.Expr, part: pl.Expr, start: pl.Expr) -> pl.Expr:
        skipped = start.clip(0, text.str.len_chars())
        return _or_absent(skipped + text.str.slice(skipped).str.find(part, literal=True), text, part, start)

    def slow(text: str, part: str, start: int) -> int:
        units = _units(text)
        return units.find(_units(part), min(max(start, 0), len(units)))

    return mostly(fast, _has_wide, slow, [text, part, start], pl.Int32())


def last_index_of(text: pl.Expr, part: pl.Expr) -> pl.Expr:
    def fast(text: pl.Expr, part: pl.Expr) -> pl.Expr:
        after = text.str.reverse().str.find(part.str.reverse(), literal=True)
        return _or_absent(text.str.len_chars() - part.str.len_chars() - after, text, part)

    def unusual(text: pl.Expr, part: pl.Expr) -> pl.Expr:
        # Polars reverses whole graphemes, which keeps an accent behind its letter.
        return text.str.contains(_WIDE_OR_JOINING) | part.str.contains(_WIDE_OR_JOINING)

    return mostly(fast, unusual, lambda whole, each: _units(whole).rfind(_units(each)), [text, part], pl.Int32())


def _or_absent(position: pl.Expr, *arguments: pl.Expr) -> pl.Expr:
    known = pl.all_horizontal(each.is_not_null() for each in arguments)
    return pl.when(known).then(position.cast(pl.Int32).fill_null(-1))
