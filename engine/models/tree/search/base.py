"""What the grower asks of a search: the split to make at each node of a level."""

from typing import NamedTuple, Protocol

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.search.level import TreeLevel
from engine.models.tree.structure import NodeArrays


class BestSplits(NamedTuple):
    """An entry for each node. For codes, see `Offers`."""

    feature: IntArray
    gain: FloatArray
    score: FloatArray  # -inf where there is no split
    n_candidates: IntArray  # how many columns were tried
    code: IntArray
    threshold: FloatArray
    missing_go_left: BoolArray
    subsets: tuple[tuple[IntArray, IntArray], ...] = ()  # the node and code of each member


class SplitSearch(Protocol):
    def find_best_splits(self, level: TreeLevel, at: IntArray) -> BestSplits:
        """`at` gives each node's place among all those of its depth."""

    def descend(self, nodes: NodeArrays, children: NodeArrays) -> None:
        """Go on to the next depth. The children's parents are places in `nodes`."""
