"""The accuracy of `lnrsi motion` on public tracks, with its defaults."""

from pathlib import Path

import batch
import datasets
import numpy as np
import pytest


@pytest.fixture(scope="module")
def hopkins(data):
    sequences = [(tracks, truth) for _, tracks, truth in datasets.hopkins()]
    assert len(sequences) == 155
    return sequences


@pytest.fixture
def segment(lnrsi):
    return lambda *arguments, **named: batch.segment(*arguments, command=Path(lnrsi.path), **named)[
        0
    ]


def test_hopkins_in_any_order_and_unit(segment, hopkins):
    errors = batch.errors(segment(hopkins), hopkins)
    assert errors.mean() <= 0.2
    random = np.random.default_rng(0)
    changed = [batch.rearranged(*case, random) for case in hopkins[::4]]
    assert abs(batch.errors(segment(changed), changed).mean() - errors[::4].mean()) < 0.1


def test_the_number_of_motions_in_hopkins(segment, hopkins):
    cases = hopkins[::3]
    assert batch.right_counts(segment(cases, estimate=True), cases) >= 87


def test_hopkins_cut_short(segment, hopkins):
    random = np.random.default_rng(0)
    cases = [batch.cut_short(*case, random) for case in hopkins[::9]]
    assert batch.errors(segment(cases), cases).mean() <= 2


def test_driving_sequences(segment, data):
    cases = [(path, truth) for path, (_, truth) in batch.kt3dmoseg().items()]
    assert batch.errors(segment(cases), cases).mean() <= 4.5


@pytest.mark.parametrize(("damage", "limit"), [(batch.noisy, 1), (batch.impoverished, 0.7)])
def test_noisy_hopkins(segment, hopkins, damage, limit):
    random = np.random.default_rng(0)
    cases = [damage(*case, random) for case in hopkins]
    assert batch.errors(segment(cases), cases).mean() <= limit


def test_mismatched_pairs_in_both_directions(segment, data):
    cases = [
        (np.load(path)["tracks"][:, ::way], truth)
        for path, truth in batch.adelaide().items()
        for way in (1, -1)
    ]
    assert batch.errors(segment(cases, "--outliers"), cases).max() <= 6
