"""The paper's own model, with the nuclear norm and no refinement, on public tracks."""

from pathlib import Path

import batch
import datasets


def test_hopkins(lnrsi, data):
    cases = [(tracks, truth) for _, tracks, truth in datasets.hopkins()][::6]
    options = ("--low-rank", "nuclear", "--no-refine")
    found = batch.segment(cases, *options, command=Path(lnrsi.path))[0]
    assert batch.errors(found, cases).mean() <= 1.2
