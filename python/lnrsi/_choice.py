"""What steers the choice of groups, for points and for a given graph."""

import json
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, unmasked
from ._base import Grouping
from ._calls import PathLike


@dataclass(eq=False, repr=False)
class Choosing(Grouping):
    n_clusters: int | None = None
    _: KW_ONLY
    cut: str | None = None
    like: dict[str, Any] | PathLike | None = None

    def _options(self) -> dict[str, Any]:
        options = super()._options()
        if self.like is None:
            return options
        # A parameter at its default must not override the earlier run's.
        for field in fields(self):
            value = getattr(self, field.name)
            if np.isscalar(value) and value == field.default:
                options.pop("seed" if field.name == "random_state" else field.name, None)
        return options | {"like": _summary_text(self.like)}


def _summary_text(like: Any) -> str:
    if isinstance(like, dict):
        return json.dumps(like, default=repr)
    if isinstance(like, str | os.PathLike):
        return Path(like).read_text("utf-8", "replace")
    raise ValueError(f"like is a {type(like).__name__}, but must be a summary_ or a path")


class Known(NamedTuple):
    """Labels as the core takes them, and the words that their numbers stand for, if any."""

    labels: Array | None = None
    words: Sequence[str] = ()
    notes: Sequence[str] = ()

    def record(self, summary: dict[str, Any]) -> None:
        summary["notes"][:0] = self.notes
        if self.words:
            summary["known"] = {word: number for number, word in enumerate(self.words)}


def known_labels(known: Any) -> Known:
    if known is None:
        return Known()
    if isinstance(known, str | dict):
        raise ValueError("known must hold a label for each point, with -1 for each unknown one")
    given = known if isinstance(known, np.ndarray) else np.asarray(known)
    if given.dtype.kind not in "biuf":
        return _known_words(np.ma.array(known, object).ravel())
    values = np.nan_to_num(np.ravel(unmasked(given)).astype(float), nan=-1)
    if values.size == 0 or (values % 1).any() or np.abs(values).max() >= 2**31:
        raise ValueError("known must hold words, or whole numbers below 2**31; -1 is unknown")
    return Known(values.astype(np.int32))


def _known_words(cells: Any) -> Known:
    """The core tells which words mean unknown, as "None", "nan" and "<NA>" do."""
    numbers: dict[str, int] = {}
    words = (cell.decode() if isinstance(cell, bytes) else str(cell) for cell in cells.filled(""))
    places = [numbers.setdefault(word.strip(), len(numbers)) for word in words]
    return Known(*_core.number_known(np.array(places, np.int32), list(numbers)))
