"""The settings of nearest mean, sub-class means, LDA and QDA."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from engine.messages import message
from engine.models.common.settings import PRIORS_SETTING, SCALING_SETTING, VARIANCE_SETTING
from engine.models.settings import (
    BooleanSetting,
    ChoiceSetting,
    ClassWeights,
    FloatSetting,
    IntegerSetting,
    NameSetting,
    Settings,
    setting,
)

_SHRINKAGE = FloatSetting(
    message("Shrinkage"),
    message("Blends each covariance with the columns’ own variances, which steadies it when rows are few."),
    maximum=1,
    candidate_values=(0.0, 0.01, 0.03, 0.1, 0.3, 0.5, 0.8, 1.0),
)


def _has_covariances(settings: "NearestMeanSettings") -> bool:
    return settings.metric != "euclidean"


@dataclass(frozen=True, kw_only=True)
class NearestMeanSettings(Settings):
    metric: str = setting(
        "euclidean",
        ChoiceSetting(
            message("Distance"),
            message(
                "Mahalanobis allows for how a class is spread: by its own covariance, or by one for all."
            ),
            {
                "euclidean": message("Euclidean"),
                "mahalanobis": message("Mahalanobis"),
                "pooled": message("Mahalanobis, pooled"),
            },
        ),
    )
    scaling: str = setting("standard", SCALING_SETTING)
    shrinkage: float = setting(0.0, replace(_SHRINKAGE, enabled_when=_has_covariances))
    variance: str = setting("sample", replace(VARIANCE_SETTING, enabled_when=_has_covariances))


@dataclass(frozen=True, kw_only=True)
class SubclassMeansSettings(NearestMeanSettings):
    subclass_column: str = setting(
        "",
        NameSetting(
            message("Found by"),
            message("Sub-classes are found by k-means, or are named in a column."),
            message("k-means"),
            is_column=True,
        ),
    )
    subclasses: int = setting(
        2,
        IntegerSetting(
            message("Sub-classes"),
            message("Into how many parts k-means divides each class."),
            1,
            20,
            candidate_values=tuple(range(1, 9)),
            enabled_when=lambda settings: not settings.subclass_column,
        ),
    )

    def with_renamed_columns(self, renamed: Mapping[str, str]) -> Self:
        return replace(self, subclass_column=renamed.get(self.subclass_column, self.subclass_column))


@dataclass(frozen=True, kw_only=True)
class DiscriminantSettings(Settings):
    constant_term: bool = setting(
        True,
        BooleanSetting(
            message("Constant term"),
            message("Adds ln(prior) − ½·ln(determinant). Without it, only the Mahalanobis distance counts."),
            enabled_when=lambda settings: not settings.one_class,
        ),
    )
    priors: ClassWeights = setting(
        "data",
        replace(
            PRIORS_SETTING, enabled_when=lambda settings: settings.constant_term and not settings.one_class
        ),
    )
    shrinkage: float = setting(0.0, _SHRINKAGE)
    one_class: str = setting(
        "",
        NameSetting(
            message("One class"),
            message(
                "Fits one Gaussian to this class alone, and accepts the cases that are near enough to it."
            ),
            message("No, all classes"),
        ),
    )
    threshold: float = setting(
        3.0,
        FloatSetting(
            message("Threshold"),
            message("The greatest Mahalanobis distance at which a case is accepted."),
            maximum=1e6,
            candidate_values=(1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0),
            enabled_when=lambda settings: bool(settings.one_class),
        ),
    )
    variance: str = setting("sample", VARIANCE_SETTING)
