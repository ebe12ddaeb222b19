from dataclasses import dataclass

from engine.messages import message
from engine.methods.settings import Choice, Flag, Records, Settings, Whole, setting


@dataclass(frozen=True)
class Override:
    """Split the node at the end of `path`, a list of branch names, on this column."""

    path: tuple[str, ...]
    feature: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", tuple(map(str, self.path)))


@dataclass(frozen=True, kw_only=True)
class TreeSettings(Settings):
    criterion: str = setting(
        "gain",
        Choice(
            message("Split by"),
            message("The measure that ranks the splits at each node."),
            {
                "gain": message("Information gain"),
                "gain_ratio": message("Gain ratio"),
                "gini": message("Gini index"),
            },
        ),
    )
    max_depth: int | None = setting(
        None,
        Whole(
            message("Depth limit"),
            message("The most questions that the tree may ask on the way to a leaf."),
            0,
            10_000,
            unlimited=message("No limit"),
        ),
    )
    min_samples_split: int = setting(
        2,
        Whole(
            message("Rows to split"),
            message("A node with fewer rows than this becomes a leaf."),
            2,
            1_000_000,
        ),
    )
    categorical_split: str = setting(
        "multiway",
        Choice(
            message("Categories"),
            message(
                "Whether a category column gives a branch for each value, or sets one value against the rest."
            ),
            {"multiway": message("A branch each"), "one_vs_rest": message("One against the rest")},
            is_convention=True,
        ),
    )
    feature_tie: str = setting(
        "categorical_first",
        Choice(
            message("Ties go to"),
            message(
                "Which of two equally good columns wins. Among columns of one kind it is always the leftmost."
            ),
            {"categorical_first": message("Categories first"), "leftmost": message("The leftmost column")},
            is_convention=True,
        ),
    )
    empty_branches: str = setting(
        "omit",
        Choice(
            message("Empty branches"),
            message("Whether a value that no row at a node has still gets a leaf, with the commonest class."),
            {"omit": message("Leave out"), "parent_majority": message("Keep as leaves")},
            is_convention=True,
            applies=lambda settings: settings.is_multiway,
        ),
    )
    log_base: int | str = setting(
        2,
        Choice(
            message("Logarithm"),
            message("The base of the logarithm in entropy. It changes the figures but never the tree."),
            {2: message("Base 2 (bits)"), "e": message("Base e (nats)")},
            is_convention=True,
            applies=lambda settings: settings.criterion != "gini",
        ),
    )
    ratio_denominator: str = setting(
        "split_info",
        Choice(
            message("Divide gain by"),
            message("What the gain is divided by to give the gain ratio."),
            {"split_info": message("Split information"), "parent_entropy": message("The node’s entropy")},
            is_convention=True,
            applies=lambda settings: settings.criterion == "gain_ratio",
        ),
    )
    threshold_by: str = setting(
        "gain",
        Choice(
            message("Thresholds by"),
            message(
                "The measure that picks a column’s best threshold, before columns are ranked by gain ratio."
            ),
            {"gain": message("Information gain"), "criterion": message("Gain ratio")},
            is_convention=True,
            applies=lambda settings: settings.criterion == "gain_ratio",
        ),
    )
    collapse_same_label: bool = setting(
        False,
        Flag(
            message("Merge leaves that agree"),
            message("Undo a split whose leaves all give the same class."),
            is_convention=True,
        ),
    )
    overrides: tuple[Override, ...] = setting(
        (),
        Records(
            message("Splits chosen by hand"),
            message("The column to split on at certain nodes, each named by the branches that lead to it."),
            Override,
            example='[{"path": ["out", "le"], "feature": "diet"}]',
            applies=lambda settings: bool(settings.overrides),
        ),
    )

    @property
    def is_multiway(self) -> bool:
        """A multiway tree gives gaps a branch of their own; a two-way tree learns a side for them."""
        return self.categorical_split == "multiway"

    @property
    def cuts_by_ratio(self) -> bool:
        return self.criterion == "gain_ratio" and self.threshold_by == "criterion"
