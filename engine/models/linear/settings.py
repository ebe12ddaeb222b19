"""The settings of logistic regression."""

from dataclasses import dataclass

from engine.messages import message
from engine.models.common.settings import SCALING_SETTING
from engine.models.settings import ChoiceSetting, FloatSetting, Settings, setting

_CANDIDATE_PENALTIES = (0.0, 0.001, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)


@dataclass(frozen=True, kw_only=True)
class LogisticSettings(Settings):
    l2: float = setting(
        1.0,
        FloatSetting(
            message("L2 penalty"),
            message("Keeps the weights small. 0 is no penalty. It is 1/C in scikit-learn."),
            maximum=1e9,
            candidate_values=_CANDIDATE_PENALTIES,
        ),
    )
    l1: float = setting(
        0.0,
        FloatSetting(
            message("L1 penalty"),
            message("Sets the weights of weak inputs to 0. Together with L2 it is the elastic net."),
            maximum=1e9,
            candidate_values=_CANDIDATE_PENALTIES,
        ),
    )
    multiclass: str = setting(
        "softmax",
        ChoiceSetting(
            message("Many classes"),
            message("With more than two classes: one model for all, or a model for each against the rest."),
            {"softmax": message("Softmax"), "one_vs_rest": message("One against the rest")},
        ),
    )
    scaling: str = setting("standard", SCALING_SETTING)

    @property
    def has_penalty(self) -> bool:
        return bool(self.l1 or self.l2)
