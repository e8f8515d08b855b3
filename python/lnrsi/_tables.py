"""DataFrames as matrices, by the core's rule for tables. pandas itself is never imported."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array

Columns = tuple[Sequence[str], Sequence[Sequence[str]]]

# As OfferedColumn in src/io/columns/choice.hpp numbers them.
Holds = IntEnum("Holds", "NUMBERS WORDS TEXT DATES NOTHING", start=0)
Request = IntEnum("Request", "NONE DECLARED NAMED EXPECTED", start=0)


class Offer(NamedTuple):
    place: int
    name: str
    holds: int
    request: int


class Table(NamedTuple):
    """`names` and `categories` are empty, or have one item for each column of `matrix`."""

    matrix: Array
    names: list[str]
    categories: list[list[str]]
    notes: list[str]


def table_features(
    frame: Any,
    columns: Sequence[Any] | None = None,
    model: Columns | None = None,
    features: int = 0,
) -> Table:
    """The features of a DataFrame. A category holds its word's place in `categories`, or NaN.

    `columns` names the features. `model` is a model's names and categories, and then exactly those
    columns are taken; `features` is the number that a model without either expects.
    """
    has_names = all(isinstance(name, str) for name in frame.columns)
    offers = _offers(frame, columns, has_names)
    expected, notes = _core.expected_columns(offers, model) if model else ([], [])
    if expected:
        by_place = {offer.place: offer for offer in offers}
        offers = [
            by_place[place]._replace(holds=int(has_words), request=Request.EXPECTED)
            for place, has_words in expected
        ]
    if len(offers) < frame.shape[1]:
        frame = frame.iloc[:, [offer.place for offer in offers]]
    cells, words = _cells(frame, offers)
    chosen, categories, more = _core.choose_columns(
        cells, offers, words, 0 if expected else features
    )
    for index, places in chosen:
        if places is not None:
            cells[:, index] = np.append(places, np.nan)[cells[:, index].astype(np.intp)]
    kept = [index for index, _ in chosen]
    names = [offers[index].name for index in kept] if has_names else []
    return Table(
        cells if len(kept) == len(offers) else cells[:, kept], names, categories, notes + more
    )


def _offers(frame: Any, columns: Sequence[Any] | None, has_names: bool) -> list[Offer]:
    wanted = None if columns is None else {columns} if isinstance(columns, str) else set(columns)
    if absent := [name for name in wanted or () if name not in frame.columns]:
        raise ValueError(
            f"there is no column {min(absent, key=str)!r} in {list(frame.columns[:12])}"
        )
    offers = []
    for place, (name, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
        if wanted is not None and name not in wanted:
            continue
        if dtype.kind == "c":
            raise ValueError(f"Complex data not supported: column {name!r} holds complex numbers")
        holds = Holds.NUMBERS if dtype.kind in "biuf" else Holds.WORDS
        if dtype.kind in "mM" or dtype.name.startswith("period"):
            holds = Holds.DATES
        request = Request.DECLARED if dtype.name == "category" else Request.NONE
        offers.append(
            Offer(place, name if has_names else "", holds, Request.NAMED if wanted else request)
        )
    return offers


def _cells(frame: Any, offers: list[Offer]) -> tuple[Array, dict[int, list[str]]]:
    """Numbers, and the places of words, with -1 for a missing one. Settles what `offers` hold."""
    dtypes = list(frame.dtypes)
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(dtypes))
    if is_plain and all(offer.holds == Holds.NUMBERS for offer in offers):
        is_single = all(np.can_cast(dtype, np.float32) for dtype in set(dtypes))
        return frame.to_numpy(np.float32 if is_single else np.float64), {}
    cells = np.zeros(frame.shape, order="F")
    words = {}
    for index, (offer, dtype) in enumerate(zip(offers, dtypes, strict=True)):
        column = frame.iloc[:, index]
        if offer.holds == Holds.NUMBERS and dtype.kind in "biuf":
            cells[:, index] = column.to_numpy(np.float64, na_value=np.nan)
            continue
        if offer.holds == Holds.DATES:
            continue
        try:
            codes, distinct = column.factorize()
        except TypeError:  # It holds lists, or the like.
            offers[index] = offer._replace(holds=Holds.TEXT)
            continue
        spelled = [str(word).strip() for word in distinct]
        stays_words = offer.holds == Holds.WORDS and (
            offer.request == Request.EXPECTED or dtype.name == "category"
        )
        numbers = None if stays_words else _core.numbers_of_words(spelled)
        if numbers is not None:
            cells[:, index] = np.append(numbers, np.nan)[codes]
            is_empty = not spelled and offer.request == Request.NONE
            offers[index] = offer._replace(holds=Holds.NOTHING if is_empty else Holds.NUMBERS)
        elif offer.holds == Holds.NUMBERS:
            raise ValueError(f"column {offer.name!r} holds words, but the model has numbers there")
        else:
            cells[:, index], words[index] = codes, spelled
    return cells, words
