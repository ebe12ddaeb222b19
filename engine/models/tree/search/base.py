"""What the grower needs from a search: the split to make at each node of a level."""

from typing import NamedTuple, Protocol

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.search.level import TreeLevel
from engine.models.tree.structure import NodeArrays


class BestSplits(NamedTuple):
    """The best split of each node, as parallel arrays. `SplitCandidates` explains the codes."""

    feature: IntArray
    gain: FloatArray
    score: FloatArray  # -inf where there is no split
    n_candidates: IntArray  # how many columns were tried
    code: IntArray
    threshold: FloatArray
    missing_go_left: BoolArray
    subsets: tuple[tuple[IntArray, IntArray], ...] = ()  # the node and category of each subset member


class SplitSearch(Protocol):
    """Chooses the splits of one tree or forest, and is called for each depth in turn."""

    def find_best_splits(self, level: TreeLevel, indices: IntArray) -> BestSplits:
        """Return the best split at each node of `level`.

        `level` holds only the open nodes, and `indices` gives the index of each among all nodes of its depth.
        """

    def descend(self, nodes: NodeArrays, children: NodeArrays) -> None:
        """Move on to the next depth. The children's parents are indices into `nodes`."""
