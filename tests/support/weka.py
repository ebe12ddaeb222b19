"""Weka's J48 as an oracle, where Debian's package is installed."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

JAR = Path("/usr/share/java/weka.jar")
EXAMPLES = Path("/usr/share/doc/weka/examples")
_LINE = re.compile(r"((?:\|   )*)(\S+) (<=|>|=) ([^\s:]+)(?:: (\S+) \(([\d.]+)(?:/[\d.]+)?\))?")


def write_arff(columns, folder, **declared):
    """Columns are lists of words or numbers, with None for a gap. The last is the class."""
    lines = ["@relation table"]
    for name, values in columns.items():
        words = declared.get(name) or dict.fromkeys(value for value in values if isinstance(value, str))
        lines.append(f"@attribute {name} " + ("{" + ",".join(words) + "}" if words else "numeric"))
    rows = zip(*columns.values(), strict=True)
    lines += ["@data", *(",".join("?" if value is None else str(value) for value in row) for row in rows)]
    (path := folder / "table.arff").write_text("\n".join(lines))
    return path


def j48_text(path, *options):
    if not (JAR.exists() and shutil.which("java") and path.exists()):
        pytest.skip("Weka is not installed")
    command = ["java", "-cp", JAR, "weka.classifiers.trees.J48", "-t", path, "-no-cv", *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def printed_branches(text):
    """Depth, column and value of each branch from top to bottom; for a leaf, its class and rows too."""
    branches = []
    for found in filter(None, map(_LINE.fullmatch, text.splitlines())):
        bars, column, sign, value, label, rows = found.groups()
        leaf = (label, pytest.approx(float(rows), abs=0.0051)) if label else ()
        branches.append((len(bars) // 4, column, value if sign == "=" else float(value), *leaf))
    return branches


def branches_of(model):
    nodes = model.to_json()["nodes"]

    def below(parent, depth):
        split = nodes[parent]["split"]
        for place, node in enumerate(nodes):
            if node["parent"] == parent:
                leaf = () if node["split"] else (node["label"], sum(node["counts"]))
                yield depth, split["feature"], split.get("threshold", node["branch"]), *leaf
                yield from below(place, depth + 1)

    return list(below(0, 0))
