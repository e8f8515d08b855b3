"""The docstring entries that several estimators share, each written once."""

import dataclasses
import inspect
from typing import Any, TypeVar

PARAMETERS = """\
n_clusters : int, default=None
    The number of groups, from 1 to the number of points. None estimates it.
n_motions : int, default=None
    The number of rigid motions, the background among them. None estimates it.
low_rank : {"auto", "nuclear", "frobenius"}, default="auto"
    The low-rank term. The nuclear norm needs time and memory that grow with n squared.
solver : {"auto", "admm", "ladmap"}, default="auto"
    Naming one solves the dense problem, in which each point may use every other.
loss : {"auto", "exact", "squared", "l21"}, default="auto"
    The residual is forced to zero, squared, or summed by point.
locality : float, default=None
    Weight of the distance penalty, 0 or more. Higher makes the graph sparser.
fit_weight : float, default=None
    Weight of the residual, more than 0: the command's --fit. Lower it for noisier data.
clean : float, default=None
    Weight of the column-sparse error in cleaning. Lower cleans more; 0 turns it off.
neighbours : int, default=None
    Links for each point, from 1 to n - 1.
rank : int, default=None
    The most directions to keep, from 1 to min(n, d).
affine : bool, default=None
    Treat the groups as flats that need not pass through the origin.
unit_length : bool, default=None
    Scale the points to unit length first. LNRSI takes it only with a dense solver.
tolerance : float, default=None
    The relative residual at which the solver stops, between 0 and 1.
max_iterations : int, default=None
    Reaching it keeps the last iterate, with a ConvergenceWarning.
l1_ratio : float, default=None
    The l1 share of the elastic net, in (0, 1]. 1 is plain sparse coding.
zero_diagonal : bool, default=None
    Forbid a point to represent itself.
features : {"raw", "strokes"}, default="raw"
    "strokes" describes handwriting and line shapes, and needs the images' shape.
distances : bool, default=False
    The matrix holds distances, from which each point is linked to its nearest.
image_shape : tuple of (int, int), default=None
    The height and width of flattened images. An n x H x W array carries its own.
space : str, default=None
    Keep only the candidates in this space, such as "euclidean".
graph : str, default=None
    Keep only the candidates with this graph, such as "even".
cut : {"tree", "modularity", "spectral", "kmeans"}, default=None
    Keep only the candidates with this cut.
like : dict, str or path-like, default=None
    A run's `summary_` or --json. Its candidates, k and options are used, unless given here.
columns : list of str, default=None
    The columns of a DataFrame to use; those of words become categories.
pixels : bool, default=False
    The points are the pixels of an H x W x B array, row by row.
keep_points : bool, default=False
    The model that `save` writes holds the points themselves, not averages of them.
outliers : bool, default=False
    Give the label -1 to points that fit no group.
keep_cleaned : bool, default=False
    Fill `cleaned_`.
refine : bool, default=True
    Polish the spectral groups with a model of each motion.
norm : {"l1", "l21"}, default="l1"
    "l1" suits corrupted entries, and "l21" corrupted rows.
weight : float, default=None
    Weight of the sparse part, more than 0. Lower moves more into it. With it, noise defaults to 0.
noise : float, default=None
    The deviation of the dense noise; 0 gives the exact split. By default it comes from the data.
n_components : int, default=None
    The most features to return.
random_state : int, RandomState or None, default=0
    An integer is the command's --seed, and gives the same result on any number of cores.
n_jobs : int, default=None
    Threads. None and -1 take every usable core; -2 takes all but one.
memory_limit : int, default=None
    Bytes. A job that needs more is refused. None takes what the process may use.
verbose : bool, default=False
    Show progress on standard error.
"""

Class = TypeVar("Class", bound=type[Any])


def _entries() -> dict[str, str]:
    lines = PARAMETERS.splitlines()
    pairs = zip(lines[::2], lines[1::2], strict=True)
    return {head.split()[0]: f"{head}\n{body}" for head, body in pairs}


def documented(cls: Class) -> Class:
    """Complete an estimator's docstring with its parameters and its fitted attributes."""
    if cls.__doc__ is None:  # Under python -OO.
        return cls
    entries = _entries()
    fields = sorted(dataclasses.fields(cls), key=lambda field: bool(field.kw_only))
    parameters = "\n".join(entries[field.name] for field in fields)
    attributes = "\n".join(
        inspect.cleandoc(vars(base)["_attributes"])
        for base in reversed(cls.__mro__)
        if "_attributes" in vars(base)
    )
    cls.__doc__ = (
        f"{inspect.cleandoc(cls.__doc__)}\n\nA parameter left at None is set by the library.\n\n"
        f"Parameters\n----------\n{parameters}\n\nAttributes\n----------\n{attributes}\n"
    )
    return cls
