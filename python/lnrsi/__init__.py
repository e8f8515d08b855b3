"""Subspace clustering, motion segmentation and robust PCA, in the style of scikit-learn.

`lnrsi.plot` and `lnrsi.dask` are optional, and are imported by name.
"""

from . import _core
from ._cluster import LNRSI, load
from ._graph import GraphClustering
from ._masks import segment_video
from ._methods import KNN, LLE, LRR, LSR, OMP, RSI, SIM, SSC, Eigenmaps
from ._motion import MotionSegmentation
from ._read import read_graph, read_labels, read_points, read_tracks, save_label_map
from ._rpca import RobustPCA
from ._score import Score, score
from ._strokes import StrokeFeatures
from ._synth import make_damaged, make_scene, make_subspaces
from ._video import subtract_background, track_corners

__version__: str = _core.version()

__all__ = [
    "KNN",
    "LLE",
    "LNRSI",
    "LRR",
    "LSR",
    "OMP",
    "RSI",
    "SIM",
    "SSC",
    "Eigenmaps",
    "GraphClustering",
    "MotionSegmentation",
    "RobustPCA",
    "Score",
    "StrokeFeatures",
    "load",
    "make_damaged",
    "make_scene",
    "make_subspaces",
    "read_graph",
    "read_labels",
    "read_points",
    "read_tracks",
    "save_label_map",
    "score",
    "segment_video",
    "subtract_background",
    "track_corners",
]
