"""Each method's parameters. The core says which method takes which."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _core
from ._docs import documented

Class = TypeVar("Class", bound=type[Any])


@dataclass(kw_only=True, eq=False, repr=False)
class LnrsiModel:
    """The terms of the LNRSI objective, for points and for tracks."""

    low_rank: Literal["auto", "nuclear", "frobenius"] = "auto"
    solver: Literal["auto", "admm", "ladmap"] = "auto"
    loss: Literal["auto", "exact", "squared", "l21"] = "auto"
    locality: float | None = None
    fit_weight: float | None = None
    clean: float | None = None
    rank: int | None = None
    tolerance: float | None = None
    max_iterations: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class EveryOption(LnrsiModel):
    neighbours: int | None = None
    affine: bool | None = None
    unit_length: bool | None = None
    l1_ratio: float | None = None
    zero_diagonal: bool | None = None
    space: str | None = None
    graph: str | None = None


if TYPE_CHECKING:
    MethodOptions = EveryOption
else:

    class MethodOptions:
        """Type checkers see every option here. `method` gives a class its own."""


def method(cls: Class) -> Class:
    """Make an estimator whose parameters are the options of the core's method `_method`."""
    every = {field.name: field for field in dataclasses.fields(EveryOption)}
    for option in _core.method_options(cls._method):
        field = every["fit_weight" if option == "fit" else option.replace("-", "_")]
        cls.__annotations__ = cls.__annotations__ | {field.name: field.type}
        setattr(cls, field.name, field.default)
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    return documented(cls)


def still_accept_none(cls: type[Any], name: str) -> None:
    """Version 0.1 listed this parameter, but refused any value. Its programs may pass None."""
    init = cls.__init__

    @functools.wraps(init)
    def accepting(self: Any, *arguments: Any, **options: Any) -> None:
        if options.pop(name, None) is not None:
            raise ValueError(f"the option {name} does not apply to {cls._method}")
        init(self, *arguments, **options)

    cls.__init__ = accepting
