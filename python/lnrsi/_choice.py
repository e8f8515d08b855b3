"""What steers the choice of groups, for points and for a given graph."""

import json
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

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
            if getattr(self, field.name) is field.default:
                options.pop("seed" if field.name == "random_state" else field.name, None)
        like = self.like
        return options | {
            "like": json.dumps(like) if isinstance(like, dict) else Path(like).read_text()
        }


def known_labels(known: Any) -> tuple[Array | None, list[str]]:
    """Labels as the core takes them, and the words that their numbers stand for, if any."""
    if known is None:
        return None, []
    cells = np.ravel(unmasked(known if np.ma.isMaskedArray(known) else np.asarray(known)))
    if cells.dtype.kind not in "biuf":
        cells = np.array(
            [-1 if cell in (None, "", "-1") or cell != cell else cell for cell in cells], object
        )
        if not all(isinstance(cell, Real) for cell in cells):
            numbers: dict[str, int] = {}
            found = [
                -1 if cell == -1 else numbers.setdefault(str(cell), len(numbers)) for cell in cells
            ]
            return np.array(found, np.int32), list(numbers)
    values = np.nan_to_num(cells.astype(float), nan=-1)
    if values.size == 0 or (values % 1).any() or np.abs(values).max() >= 2**31:
        raise ValueError("known must hold words, or whole numbers below 2**31; -1 is unknown")
    return values.astype(np.int32), []


def with_known_words(result: dict[str, Any], words: list[str]) -> dict[str, Any]:
    if words:
        result["summary"]["known"] = {word: number for number, word in enumerate(words)}
    return result
