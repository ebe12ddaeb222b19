"""The settings that let a tree match a particular textbook or program."""

from dataclasses import dataclass
from functools import partial

from engine.messages import message
from engine.models.settings import (
    BooleanSetting,
    ChoiceSetting,
    FloatSetting,
    Settings,
    SettingSection,
    setting,
)
from engine.preprocessing.schema import Task

_choice = partial(ChoiceSetting, section=SettingSection.CONVENTIONS)
_flag = partial(BooleanSetting, section=SettingSection.CONVENTIONS)


@dataclass(frozen=True, kw_only=True)
class ConventionSettings(Settings):
    """The settings for the details of growth on which books and programs differ."""

    categorical_split: str = setting(
        "multiway",
        _choice(
            message("Categories"),
            message("Whether a category column gives a branch for each value, or parts its values in two."),
            {
                "multiway": message("A branch each"),
                "one_vs_rest": message("One against the rest"),
                "subsets": message("The best subset"),
            },
        ),
    )
    share_gaps: bool = setting(
        False,
        _flag(
            message("Share out blanks"),
            message(
                "Send a part of each row with a blank down every branch, as C4.5 does. Otherwise blanks get "
                "a branch of their own or, in a tree that splits in two, the side that suits them best."
            ),
            task=Task.CLASSIFICATION,
        ),
    )
    feature_tie: str = setting(
        "categorical_first",
        _choice(
            message("Ties go to"),
            message(
                "Which of two equally good columns wins. Among columns of one kind it is always the leftmost."
            ),
            {"categorical_first": message("Categories first"), "leftmost": message("The leftmost column")},
        ),
    )
    empty_branches: str = setting(
        "omit",
        _choice(
            message("Empty branches"),
            message("Whether a value that no row at a node has still gets a leaf, with its parent’s answer."),
            {"omit": message("Leave out"), "parent_majority": message("Keep as leaves")},
            enabled_when=lambda settings: settings.is_multiway,
        ),
    )
    log_base: int | str = setting(
        2,
        _choice(
            message("Logarithm"),
            message("The base of the logarithm in entropy. It changes the figures but not which split wins."),
            {2: message("Base 2 (bits)"), "e": message("Base e (nats)")},
            enabled_when=lambda settings: settings.uses_entropy,
        ),
    )
    ratio_denominator: str = setting(
        "split_info",
        _choice(
            message("Divide gain by"),
            message("What the gain is divided by to give the gain ratio."),
            {"split_info": message("Split information"), "parent_entropy": message("The node’s entropy")},
            enabled_when=lambda settings: settings.uses_gain_ratio,
        ),
    )
    threshold_by: str = setting(
        "gain",
        _choice(
            message("Thresholds by"),
            message(
                "The measure that picks a column’s best threshold, before columns are ranked by gain ratio."
            ),
            {"gain": message("Information gain"), "criterion": message("Gain ratio")},
            enabled_when=lambda settings: settings.uses_gain_ratio,
        ),
    )
    threshold_at: str = setting(
        "midpoint",
        _choice(
            message("Thresholds lie"),
            message(
                "Whether a threshold is halfway between two values, rounded, or at a value in the table."
            ),
            {
                "midpoint": message("Halfway"),
                "rounded": message("About halfway"),
                "value": message("At a data value"),
            },
        ),
    )
    on_threshold: str = setting(
        "left",
        _choice(
            message("Thresholds read"),
            message("Which branch a value takes when it is exactly on the threshold."),
            {"left": message("≤ and >"), "right": message("< and ≥")},
        ),
    )
    value_tolerance: float = setting(
        0.0,
        FloatSetting(
            message("Numbers are equal within"),
            message("No threshold is tried between neighbouring numbers that differ by this much or less."),
            section=SettingSection.CONVENTIONS,
        ),
    )
    reuse_numbers: bool = setting(
        True,
        _flag(
            message("Reuse number columns"),
            message("Let a number column be split again further down the same path."),
        ),
    )
    split_without_gain: bool = setting(
        True,
        _flag(
            message("Split without gain"),
            message("Make a split that gains nothing by itself, since one further down may then gain."),
        ),
    )
    collapse_same_label: bool = setting(
        False,
        _flag(
            message("Merge leaves that agree"),
            message("Undo a split whose leaves all give the same class."),
            task=Task.CLASSIFICATION,
        ),
    )
    collapse_unhelpful: bool = setting(
        False,
        _flag(
            message("Undo useless splits"),
            message("Before pruning, undo a split whose leaves make as many training errors as the node."),
            task=Task.CLASSIFICATION,
        ),
    )
    average_gain: bool = setting(
        False,
        _flag(
            message("Require average gain"),
            message(
                "Rank only the columns with at least the average gain. Category columns with very many "
                "values, 0.3 or more for each training row, stay out of that average."
            ),
            enabled_when=lambda settings: settings.uses_gain_ratio,
        ),
    )
    threshold_penalty: bool = setting(
        False,
        _flag(
            message("Charge for thresholds"),
            message("Reduce a threshold’s gain by log(thresholds tried) / rows, as C4.5 release 8 does."),
            enabled_when=lambda settings: settings.uses_entropy,
        ),
    )
    least_side: bool = setting(
        False,
        _flag(
            message("Avoid edge thresholds"),
            message("Each side of a threshold needs 0.1 × rows / classes rows, but never more than 25."),
            task=Task.CLASSIFICATION,
        ),
    )
