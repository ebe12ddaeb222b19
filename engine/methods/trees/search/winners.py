"""What the grower asks of a search: the split to make at each node of a level."""

from typing import NamedTuple, Protocol

from engine.arrays import Flags, Floats, Ints
from engine.methods.trees.search.level import Level
from engine.methods.trees.tree import Nodes


class Winners(NamedTuple):
    """An entry for each node. For codes, see `Offers`."""

    feature: Ints
    gain: Floats
    score: Floats  # -inf where there is no split
    candidates: Ints  # how many columns were tried
    code: Ints
    threshold: Floats
    gaps_go_left: Flags
    subsets: tuple[tuple[Ints, Ints], ...] = ()  # the node and code of each member


class Search(Protocol):
    def winners(self, level: Level, at: Ints) -> Winners:
        """`at` gives each node's place among all those of its depth."""

    def descend(self, nodes: Nodes, children: Nodes) -> None:
        """Go on to the next depth. The children's parents are places in `nodes`."""
