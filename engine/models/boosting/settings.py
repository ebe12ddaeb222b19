"""The settings of gradient boosting, and what the automatic ones come to for a table."""

from dataclasses import dataclass

from engine.data.column import ColumnKind
from engine.messages import message
from engine.models.boosting.search import SplitRules
from engine.models.settings import (
    ChoiceSetting,
    FloatSetting,
    IntegerSetting,
    Settings,
    SettingSection,
    setting,
)

_MIN_ROWS_FOR_STOPPING = 200
_ROUNDS_WITH_STOPPING = 500
_ROUNDS_WITHOUT_STOPPING = 50
_LARGEST_AUTOMATIC_LEAF = 20
_LEAVES_PER_TABLE = 25  # an automatic leaf needs this fraction of the rows


def _may_stop_early(settings: "BoostingSettings") -> bool:
    return settings.early_stopping != "off"


@dataclass(frozen=True, kw_only=True)
class BoostingSettings(Settings):
    rounds: int | None = setting(
        None,
        IntegerSetting(
            message("Rounds"),
            message("The most rounds of boosting. Automatic is 500 with early stopping, and 50 without."),
            1,
            5000,
            none_label=message("Automatic"),
            candidate_values=(1, 2, 3, 5, 10, 20, 50, 100, 200, None),
        ),
    )
    learning_rate: float = setting(
        0.1,
        FloatSetting(
            message("Learning rate"),
            message("The share of each tree’s correction that is made. A lower rate needs more rounds."),
            0.001,
            1,
            candidate_values=(0.02, 0.05, 0.1, 0.2, 0.5, 1.0),
        ),
    )
    max_depth: int = setting(
        4,
        IntegerSetting(
            message("Depth limit"),
            message("The most questions that a tree asks. Each more may double its leaves."),
            1,
            8,
            candidate_values=(1, 2, 3, 4, 5, 6),
        ),
    )
    early_stopping: str = setting(
        "auto",
        ChoiceSetting(
            message("Early stopping"),
            message(
                "Hold some training rows out, and stop when the loss on them no longer falls. Automatic does "
                "so from 200 rows up."
            ),
            {"auto": message("Automatic"), "on": message("Yes"), "off": message("No")},
        ),
    )
    min_samples_leaf: int | None = setting(
        None,
        IntegerSetting(
            message("Rows per leaf"),
            message("The fewest rows in a leaf. Automatic is one for every 25 training rows, up to 20."),
            1,
            1_000_000,
            none_label=message("Automatic"),
            section=SettingSection.LIMITS,
        ),
    )
    l2: float = setting(
        1.0,
        FloatSetting(
            message("Leaf penalty λ"),
            message("It is added to the divisor of a leaf’s value, which draws a small leaf towards 0."),
            0,
            1e9,
            section=SettingSection.LIMITS,
        ),
    )
    category_penalty: float = setting(
        1.0,
        FloatSetting(
            message("Category penalty"),
            message(
                "A column of many categories gains by chance alone. Its gain is cut by this many variances "
                "of the residuals for each category beyond two."
            ),
            0,
            1000,
            section=SettingSection.LIMITS,
            column_kinds=(ColumnKind.CATEGORY,),
        ),
    )
    validation_share: float = setting(
        0.1,
        FloatSetting(
            message("Validation share"),
            message("The share of the training rows that is held out to decide when to stop."),
            0.01,
            0.5,
            section=SettingSection.DETAILS,
            enabled_when=_may_stop_early,
        ),
    )
    patience: int = setting(
        20,
        IntegerSetting(
            message("Patience"),
            message("Training stops after this many rounds that do not lower the validation loss."),
            1,
            5000,
            section=SettingSection.DETAILS,
            enabled_when=_may_stop_early,
        ),
    )
    max_bins: int = setting(
        64,
        IntegerSetting(
            message("Bins"),
            message("A column of numbers is sorted into at most this many bins, and cut only between them."),
            2,
            1024,
            section=SettingSection.DETAILS,
        ),
    )

    def stops_early(self, n_rows: int) -> bool:
        if self.early_stopping == "auto":
            return n_rows >= _MIN_ROWS_FOR_STOPPING
        return self.early_stopping == "on"

    def max_rounds(self, stops_early: bool) -> int:
        return self.rounds or (_ROUNDS_WITH_STOPPING if stops_early else _ROUNDS_WITHOUT_STOPPING)

    def split_rules(self, n_rows: int) -> SplitRules:
        automatic = min(max(n_rows // _LEAVES_PER_TABLE, 1), _LARGEST_AUTOMATIC_LEAF)
        return SplitRules(self.min_samples_leaf or automatic, self.category_penalty)
