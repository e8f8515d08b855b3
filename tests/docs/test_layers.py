"""The folders of src depend on each other one way, as docs/architecture.md says."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src"
LOWEST_FIRST = [
    *("base", "linalg", "score", "rpca"),
    *("search", "solvers", "features", "cuts", "graphs", "refine", "select", "cluster"),
    *("synth", "background", "motion"),
    *("media", "io", "report", "cli"),
]


def test_a_folder_includes_only_those_below_it():
    assert sorted(LOWEST_FIRST) == sorted(path.name for path in SOURCE.iterdir() if path.is_dir())
    for level, folder in enumerate(LOWEST_FIRST):
        for path in (SOURCE / folder).rglob("*.[ch]pp"):
            used = set(re.findall(r'#include "(\w+)/', path.read_text()))
            assert used <= {"lnrsi", *LOWEST_FIRST[: level + 1]}, path
