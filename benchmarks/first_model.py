"""The wait for a table's first model with its score, against a script with pandas and scikit-learn."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.measuring import BenchmarkResult, best_times, speedup_result
from benchmarks.trees import classification_data

_ROOT = Path(__file__).parents[1]
_DEEP_TREE = _ROOT / "tests" / "data" / "hard-cases" / "deep-tree.csv"
_PEER_SCRIPT = """
import sys
import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

frame = pd.read_csv(sys.argv[1])
tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=12, min_samples_leaf=30)
print(cross_val_score(tree, frame.iloc[:, :-1], frame.iloc[:, -1], cv=10, scoring="roc_auc").mean())
"""


def run() -> Iterator[BenchmarkResult]:
    with TemporaryDirectory() as folder:
        small, large = (_write_table(Path(folder), rows) for rows in (5_000, 100_000))
        ours, peer, deep = best_times(
            partial(_train, small), partial(_run_peer, small), partial(_train, _DEEP_TREE), rounds=5
        )
        yield speedup_result("chalktree train, 5,000 × 20, against a whole script", ours, peer, 1)
        yield speedup_result("chalktree train, deep-tree.csv, against our 5,000 × 20", deep, ours, 1)
        ours, peer = best_times(partial(_train, large), partial(_run_peer, large), rounds=2)
        yield speedup_result("chalktree train, 100,000 × 20, against a whole script", ours, peer, 2)


def _write_table(folder: Path, rows: int) -> Path:
    x, y = classification_data(rows)
    path = folder / f"{rows}.csv"
    answers = pd.Series(y).map({0: "no", 1: "yes"})
    pd.DataFrame(x.round(4)).add_prefix("x").assign(answer=answers).to_csv(path, index=False)
    return path


def _train(path: Path) -> None:
    subprocess.run([sys.executable, _ROOT / "main.py", "train", path], check=True, capture_output=True)


def _run_peer(path: Path) -> None:
    subprocess.run([sys.executable, "-c", _PEER_SCRIPT, path], check=True, capture_output=True)
