import os
import sys
from pathlib import Path

import pytest

# The tests share the benchmarks' independent readers and scoring.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "bench"))


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets. Without it a test skips, except in CI."""
    if "LNRSI_DATA" not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LNRSI_DATA is not set")
    return Path(os.environ["LNRSI_DATA"])
