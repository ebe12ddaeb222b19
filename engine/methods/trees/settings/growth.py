from dataclasses import dataclass

from engine.features.schema import Task
from engine.messages import message
from engine.methods.settings import (
    Choice,
    ClassWeights,
    Real,
    Records,
    Section,
    Settings,
    Weights,
    Whole,
    setting,
)
from engine.methods.trees.settings.overrides import Override


@dataclass(frozen=True, kw_only=True)
class GrowthSettings(Settings):
    """What a tree is grown by, and when it stops."""

    criterion: str = setting(
        "gain",
        Choice(
            message("Split by"),
            message(
                "The measure that ranks the splits at each node. A number is predicted by squared error."
            ),
            {
                "gain": message("Information gain"),
                "gain_ratio": message("Gain ratio"),
                "gini": message("Gini index"),
            },
            task=Task.CLASSES,
        ),
    )
    leaf_value: str = setting(
        "mean",
        Choice(
            message("A leaf gives"),
            message("Which middle value of its rows a leaf predicts. The median is not swayed by outliers."),
            {"mean": message("The mean"), "median": message("The median")},
            task=Task.NUMBER,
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
            stops=(*range(11), 12, 15, 20, None),
        ),
    )
    min_samples_split: int = setting(
        2,
        Whole(
            message("Rows to split"),
            message("A node with fewer rows than this becomes a leaf."),
            2,
            1_000_000,
            section=Section.LIMITS,
        ),
    )
    min_samples_leaf: int = setting(
        1,
        Whole(
            message("Rows per leaf"),
            message("A split must give at least two of its branches this many rows."),
            1,
            1_000_000,
            section=Section.LIMITS,
        ),
    )
    max_leaves: int | None = setting(
        None,
        Whole(
            message("Leaf limit"),
            message("The most leaves that the tree may have. The splits that help most are made first."),
            1,
            1_000_000,
            unlimited=message("No limit"),
            section=Section.LIMITS,
        ),
    )
    min_gain: float = setting(
        0.0,
        Real(
            message("Least gain"),
            message("A node becomes a leaf if its best gain, or gain ratio, is less than this."),
            section=Section.LIMITS,
        ),
    )
    min_impurity: float = setting(
        0.0,
        Real(
            message("Least impurity"),
            message("A node becomes a leaf if its entropy, Gini index or variance is less than this."),
            section=Section.LIMITS,
        ),
    )
    class_weights: ClassWeights = setting(
        "equal",
        Weights(
            message("Class weights"),
            message("How much a row of each class counts. Balanced weights give every class the same total."),
            {"equal": message("Equal"), "balanced": message("Balanced")},
            section=Section.LIMITS,
            task=Task.CLASSES,
        ),
    )
    overrides: tuple[Override, ...] = setting(
        (),
        Records(
            message("Choices made by hand"),
            message(
                "What to do at certain nodes, each named by the branches that "
                "lead to it: split on a feature, "
                "perhaps at a threshold or on some values, or with no feature make a leaf."
            ),
            Override,
            example='[{"path": ["out", "le"], "feature": "age", "threshold": 40}]',
            applies=lambda settings: bool(settings.overrides),
        ),
    )
