"""Clustering on several machines. Needs Dask: the extra `dask`.

Workers run whatever code they are sent, so keep a cluster on a trusted network. Nothing here starts
one, or opens a port. docs/large-data.md says what each machine must hold.
"""

import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from sklearn.base import clone

from . import _core
from ._arrays import Array
from ._base import Estimator
from ._calls import warn_about
from ._cluster import LNRSI
from ._points import checked_matrix

try:
    import dask.array as da
    from dask import compute, delayed
    from distributed import Client, Future, as_completed, get_worker
except ImportError as error:
    raise ImportError("lnrsi.dask needs Dask: pip install 'dask[array,distributed]'") from error

__all__ = ["fit", "fit_many"]

CHUNKS_PER_WORKER = 8
# Blocks shrink to this share of a worker's rows, so that the workers end together. Dask spends
# over ten milliseconds on each task, so there are few.
SMALLEST_BLOCK_SHARE = 1 / 16
MOST_CHUNK_BYTES = 2**27

Fitted = TypeVar("Fitted", bound=Estimator)


def fit(
    estimator: LNRSI,
    X: Any,
    client: Client | None = None,
    *,
    block_size: int | None = None,
    known: Any = None,
    feature_names: Sequence[str] | None = None,
) -> LNRSI:
    """Fit as `estimator.fit(X)` does, with the features and the graph computed by the workers.

    The settings are chosen, and the graph is cut, in this process. The labels equal a local run's,
    whatever the blocks, and also if a worker is lost. A few thousand points are all in the sample
    that the settings are chosen on, and leave the workers nothing to do.

    Parameters
    ----------
    estimator : LNRSI
        With the default solver. Its `n_jobs` and `memory_limit` apply to this process.
    X : Dask array, or anything that `LNRSI.fit` takes
        A Dask array is read by the workers, and is never whole in one place.
    client : distributed.Client, optional
        Without one, everything runs in this process.
    block_size : int, optional
        Graph rows in each task. By default blocks start large and shrink.
    known, feature_names : optional
        As for `LNRSI.fit`.

    Returns
    -------
    estimator : LNRSI
        The same object, fitted.
    """
    if not isinstance(estimator, LNRSI):
        raise TypeError(f"only LNRSI is fitted in blocks, not {estimator!r}; see fit_many")
    if block_size is not None and not (isinstance(block_size, Integral) and block_size > 0):
        raise ValueError(f"block_size is {block_size!r}, but must be a positive integer")
    if client is None:
        return estimator.fit(X, known=known, feature_names=feature_names)
    if estimator.keep_cleaned or estimator.pixels:
        raise ValueError(
            "keep_cleaned and pixels need all of the data in one place; use a local fit"
        )
    client.wait_for_workers(1)
    given, options = estimator._points_and_options(X, known, feature_names)
    points = _Points(given.rows, client)
    n = points.array.shape[0]
    if options["known"] is not None and len(options["known"]) != n:
        raise ValueError(f"there are {len(options['known'])} known labels for {n} points")

    with estimator._execution() as execution:
        seed = _core.seed_of(**options)
        keys, entries = points.keys(seed, **execution)
        rows = _core.planning_rows(keys, entries, **options)
        in_sample = {"known": None if options["known"] is None else options["known"][rows]}
        plan = _core.plan_clustering(points[rows], n, **options | in_sample, **execution)
        stages = _Stages(execution["progress"])
        graph: tuple[Array, list[Any], Array] = (
            np.empty((0, 0), np.float32),
            [],
            np.empty(0, np.int32),
        )
        if not plan.is_complete:
            graph = _graph_by_workers(client, points, plan.parameters, seed, block_size, stages)
        result = _core.finish_clustering(plan, *graph, **options, **execution)
    result["summary"]["stages"] |= stages.seconds
    estimator._store_model(
        result, points if isinstance(points.array, da.Array) else points.array, given
    )
    estimator._store(result)
    return estimator


def fit_many(
    estimators: Fitted | Sequence[Fitted], problems: Iterable[Any], client: Client | None = None
) -> list[Fitted]:
    """Fit independent problems, one in each task.

    Parameters
    ----------
    estimators : an estimator of this package, or one for each problem
        They are cloned. On a worker, `n_jobs=None` is one thread, since it runs a task on each.
    problems : iterable
        Arrays, or Dask arrays, delayed objects or futures that give them.
    client : distributed.Client, optional
        Without one, they are fitted in turn in this process.

    Returns
    -------
    fitted : list of estimators
        In the order of `problems`.
    """
    problems = list(problems)
    each = estimators if isinstance(estimators, Sequence) else [estimators] * len(problems)
    if len(each) != len(problems):
        raise ValueError(f"there are {len(each)} estimators for {len(problems)} problems")
    pairs = [(clone(estimator), X) for estimator, X in zip(each, problems, strict=True)]
    if client is None:
        return [estimator.fit(compute(X)[0]) for estimator, X in pairs]
    with _sending_data():
        futures = client.compute([delayed(_fit_one)(*pair) for pair in pairs])
    fitted = client.gather(futures)
    for estimator in fitted:
        if hasattr(estimator, "summary_"):
            warn_about(estimator.summary_, stacklevel=2)
    return fitted


def _graph_by_workers(
    client: Client,
    points: "_Points",
    parameters: dict[str, Array],
    seed: int,
    block_size: int | None,
    stages: "_Stages",
) -> tuple[Array, list[Any], Array]:
    """Every point's coordinates, the blocks of the graph, and the order of their rows."""
    n, workers = points.array.shape[0], len(client.nthreads())
    with stages.running("prepare") as progress:
        chunk_rows = block_size or -(-n // (CHUNKS_PER_WORKER * workers))
        chunks = points.submit_embedding(parameters, chunk_rows)
        index = client.submit(_Index.of, parameters, chunks, seed, pure=False)
        for done, future in enumerate(as_completed([*chunks, index], loop=client.loop), 1):
            _raise_if_failed(future)
            progress(done / (len(chunks) + 1))
        del chunks
    with stages.running("graph") as progress:
        futures = _share_out_graph(client, index, _spans(n, workers, block_size), progress)
    blocks, order = client.gather(futures)
    return index.result().embedded, blocks, order


def _fit_one(estimator: Fitted, X: Any) -> Fitted:
    n_jobs = estimator.n_jobs
    return estimator.set_params(n_jobs=n_jobs or 1).fit(X).set_params(n_jobs=n_jobs)


@contextmanager
def _sending_data() -> Iterator[None]:
    """Arrays travel inside tasks on purpose: scattered data is lost with its worker."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


class _Points:
    """The input, in this process or as a Dask array."""

    def __init__(self, rows: Any, client: Client) -> None:
        self.client = client
        if not isinstance(rows, da.Array):
            self.array = checked_matrix(rows)
            return
        if rows.ndim != 2 or not np.prod(rows.shape) > 0:
            raise ValueError(
                f"the Dask array's shape is {rows.shape}, but must be n x d, known and not empty"
            )
        self.array = rows.rechunk({1: -1})

    def __getitem__(self, rows: Array) -> Any:
        if not isinstance(self.array, da.Array):
            return checked_matrix(self.array[rows])
        tasks = [
            delayed(_take)(chunk, rows[(rows >= start) & (rows < end)] - start)
            for chunk, start, end in self._chunks(0)
            if ((rows >= start) & (rows < end)).any()
        ]
        parts = self._submit(tasks, sync=True)
        return checked_matrix((sparse.vstack if sparse.issparse(parts[0]) else np.vstack)(parts))

    def keys(self, seed: int, **execution: Any) -> tuple[Array, int]:
        """Each row's key, and how many entries a row has."""
        n = self.array.shape[0]
        if not isinstance(self.array, da.Array):
            return _core.point_keys(self.array, seed=seed, **execution), self.array.size // n
        tasks = [delayed(_keys)(seed, chunk, start) for chunk, start, _ in self._chunks(0)]
        keys, entries = zip(*self._submit(tasks, sync=True), strict=True)
        return np.concatenate(keys), sum(entries) // n

    def submit_embedding(self, parameters: dict[str, Array], most_rows: int) -> list[Future]:
        shared = delayed(parameters, traverse=False)
        return self._submit([delayed(_embed)(shared, one[0]) for one in self._chunks(most_rows)])

    def _submit(self, tasks: list[Any], sync: bool = False) -> Any:
        with _sending_data():
            return self.client.compute(tasks, sync=sync)

    def _chunks(self, most_rows: int) -> list[tuple[Any, int, int]]:
        """Each chunk that has rows, with its first row and its end."""
        array, n = self.array, self.array.shape[0]
        if isinstance(array, da.Array):
            bounds = np.cumsum((0, *array.chunks[0])).tolist()
            chunks = zip(array.to_delayed().ravel(), bounds, bounds[1:], strict=False)
            return [(chunk, start, end) for chunk, start, end in chunks if end > start]
        size = (array.data if sparse.issparse(array) else array).nbytes
        rows = max(1, min(most_rows, MOST_CHUNK_BYTES * n // max(size, 1)))
        return [
            (delayed(array[i : i + rows], traverse=False), i, min(n, i + rows))
            for i in range(0, n, rows)
        ]


def _take(chunk: Any, rows: Array) -> Any:
    return checked_matrix(chunk, threads=1)[rows]


def _keys(seed: int, chunk: Any, first: int) -> tuple[Array, int]:
    try:
        rows = checked_matrix(chunk, threads=1)
        return _core.point_keys(rows, seed=seed, threads=1), rows.size
    except ValueError as error:
        raise ValueError(f"in the block after the first {first} rows: {error}") from None


def _embed(parameters: dict[str, Array], chunk: Any) -> Array:
    return _core.embed_points(parameters, checked_matrix(chunk, threads=1), threads=1)


class _Index:
    """Every point's coordinates. Dask keeps one copy on each worker, and so one neighbour index."""

    def __init__(self, parameters: dict[str, Array], embedded: Array, seed: int) -> None:
        # Vector sums round by their address, and a received buffer may start anywhere.
        self.embedded = embedded if embedded.ctypes.data % 16 == 0 else embedded.copy()
        self._parameters = parameters
        self._seed = seed
        self._builder: _core.GraphBuilder | None = None
        self._finished = 0
        self._busy = threading.Lock()

    @staticmethod
    def of(parameters: dict[str, Array], blocks: list[Array], seed: int) -> "_Index":
        return _Index(parameters, np.concatenate(blocks), seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Index, (self._parameters, self.embedded, self._seed)

    def __sizeof__(self) -> int:
        return self.embedded.nbytes

    def share(self, steps: list[list[bytes]], share: int, shares: int) -> bytes:
        """A share of the step after `steps`. Dask sends one string far faster than many arrays."""
        with self._busy:
            builder = self._built(steps)
            pieces = builder.index_share(len(steps), share, shares, threads=_worker_threads())
        return pickle.dumps(pieces)

    def search_order(self, steps: list[list[bytes]]) -> Array:
        with self._busy:
            return self._built(steps).search_order()

    def rows(self, steps: list[list[bytes]], order: Array, span: range) -> tuple[Any, ...]:
        """One block at a time, on all of the worker's threads."""
        with self._busy:
            return self._built(steps).rows(order[span.start : span.stop], threads=_worker_threads())

    def _built(self, steps: list[list[bytes]]) -> _core.GraphBuilder:
        """Every task brings all the steps so far, so that any worker can catch up and run it."""
        threads = _worker_threads()
        if self._builder is None:
            self._builder = _core.GraphBuilder(
                self._parameters, self.embedded, self._seed, threads=threads
            )
        for step in range(self._finished, len(steps)):
            shares = [pickle.loads(share) for share in steps[step]]
            self._builder.finish_index_step(step, shares, threads=threads)
            self._finished += 1
        return self._builder


def _worker_threads() -> int:
    return get_worker().state.nthreads


def _submit(client: Client, worker: str, task: Callable[..., Any], *arguments: Any) -> Future:
    """Left to itself, Dask would put every task on the one worker that made the index."""
    return client.submit(task, *arguments, workers=[worker], allow_other_workers=True, pure=False)


def _spans(n: int, workers: int, block_size: int | None) -> list[range]:
    """Consecutive blocks of the n rows."""
    spans = []
    first = 0
    while first < n:
        share = (n - first) // (2 * workers)
        size = block_size or max(1, share, int(SMALLEST_BLOCK_SHARE * n / workers))
        spans.append(range(first, min(n, first + size)))
        first += size
    return spans


def _share_out_graph(
    client: Client, index: Future, spans: list[range], progress: Callable[[float], None]
) -> tuple[list[Future], Future]:
    """The finished blocks, and the order of their rows. A worker gets a block for each it ends."""
    client.wait_for_workers(1)
    workers = list(client.nthreads())
    steps: list[list[Future]] = []
    for _ in range(_core.INDEX_STEPS):
        shares = [
            _submit(client, worker, _Index.share, index, steps, share, len(workers))
            for share, worker in enumerate(workers)
        ]
        steps = [*steps, shares]
    # Each finishes its index at once, but all follow one's order: processors of different kinds
    # could disagree about it.
    orders = [_submit(client, worker, _Index.search_order, index, steps) for worker in workers]
    blocks: list[Future] = []
    sent: dict[Future, tuple[str, range]] = {}
    running = as_completed(loop=client.loop)

    def send_block(worker: str) -> None:
        if len(blocks) < len(spans):
            span = spans[len(blocks)]
            blocks.append(_submit(client, worker, _Index.rows, index, steps, orders[0], span))
            sent[blocks[-1]] = worker, span
            running.add(blocks[-1])

    for worker in workers:
        send_block(worker)
    done = 0
    for block in running:
        _raise_if_failed(block)
        worker, span = sent[block]
        send_block(worker)
        done += len(span)
        progress(done / spans[-1].stop)
    return blocks, orders[0]


def _raise_if_failed(future: Future) -> None:
    if future.status in ("error", "cancelled"):
        future.result()


class _Stages:
    """Reports each stage's progress, and keeps its time."""

    def __init__(self, progress: Any) -> None:
        self.progress = progress or (lambda stage, done: None)
        self.seconds: dict[str, float] = {}

    @contextmanager
    def running(self, stage: str) -> Iterator[Callable[[float], None]]:
        start = time.perf_counter()
        self.progress(stage, 0)
        yield partial(self.progress, stage)
        self.seconds[stage] = time.perf_counter() - start
