"""The settings for growing a tree."""

from dataclasses import dataclass

from engine.messages import message
from engine.models.settings import (
    ChoiceSetting,
    ClassWeights,
    ClassWeightsSetting,
    FloatSetting,
    IntegerSetting,
    RecordListSetting,
    Settings,
    SettingSection,
    setting,
)
from engine.models.tree.settings.overrides import Override
from engine.preprocessing.schema import Task


@dataclass(frozen=True, kw_only=True)
class GrowthSettings(Settings):
    """The settings that say which criterion a tree is grown by, and when it stops."""

    criterion: str = setting(
        "gain",
        ChoiceSetting(
            message("Split by"),
            message(
                "The measure that ranks the splits at each node. A number is predicted by squared error."
            ),
            {
                "gain": message("Information gain"),
                "gain_ratio": message("Gain ratio"),
                "gini": message("Gini index"),
            },
            task=Task.CLASSIFICATION,
        ),
    )
    leaf_value: str = setting(
        "mean",
        ChoiceSetting(
            message("A leaf gives"),
            message("Which middle value of its rows a leaf predicts. The median is not swayed by outliers."),
            {"mean": message("The mean"), "median": message("The median")},
            task=Task.REGRESSION,
        ),
    )
    max_depth: int | None = setting(
        None,
        IntegerSetting(
            message("Depth limit"),
            message("The most questions that the tree may ask on the way to a leaf."),
            0,
            10_000,
            none_label=message("No limit"),
            candidate_values=(*range(11), 12, 15, 20, None),
        ),
    )
    min_samples_split: int = setting(
        2,
        IntegerSetting(
            message("Rows to split"),
            message("A node with fewer rows than this becomes a leaf."),
            2,
            1_000_000,
            section=SettingSection.LIMITS,
        ),
    )
    min_samples_leaf: int = setting(
        1,
        IntegerSetting(
            message("Rows per leaf"),
            message("A split must give at least two of its branches this many rows."),
            1,
            1_000_000,
            section=SettingSection.LIMITS,
        ),
    )
    max_leaves: int | None = setting(
        None,
        IntegerSetting(
            message("Leaf limit"),
            message("The most leaves that the tree may have. The splits that help most are made first."),
            1,
            1_000_000,
            none_label=message("No limit"),
            section=SettingSection.LIMITS,
        ),
    )
    min_gain: float = setting(
        0.0,
        FloatSetting(
            message("Least gain"),
            message("A node becomes a leaf if its best gain, or gain ratio, is less than this."),
            section=SettingSection.LIMITS,
        ),
    )
    min_impurity: float = setting(
        0.0,
        FloatSetting(
            message("Least impurity"),
            message("A node becomes a leaf if its entropy, Gini index or variance is less than this."),
            section=SettingSection.LIMITS,
        ),
    )
    class_weights: ClassWeights = setting(
        "equal",
        ClassWeightsSetting(
            message("Class weights"),
            message("How much a row of each class counts. Balanced weights give every class the same total."),
            {"equal": message("Equal"), "balanced": message("Balanced")},
            section=SettingSection.LIMITS,
            task=Task.CLASSIFICATION,
        ),
    )
    leaf_smoothing: float = setting(
        0.0,
        FloatSetting(
            message("Leaf smoothing"),
            message(
                "This many imagined rows are shared among the classes in each leaf, so that a few rows never "
                "give a probability of 0 or 1. The leaf keeps its class."
            ),
            0,
            1000,
            section=SettingSection.LIMITS,
            task=Task.CLASSIFICATION,
        ),
    )
    overrides: tuple[Override, ...] = setting(
        (),
        RecordListSetting(
            message("Choices made by hand"),
            message(
                "What to do at certain nodes, each named by the branches that "
                "lead to it: split on a feature, "
                "perhaps at a threshold or on some values, or with no feature make a leaf."
            ),
            Override,
            example='[{"path": ["out", "le"], "feature": "age", "threshold": 40}]',
            enabled_when=lambda settings: bool(settings.overrides),
        ),
    )
