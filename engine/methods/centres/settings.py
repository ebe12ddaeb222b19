from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from engine.messages import message
from engine.methods.common.settings import PRIORS, SCALING, VARIANCE
from engine.methods.settings import Choice, ClassWeights, Flag, Name, Real, Settings, Whole, setting

_SHRINKAGE = Real(
    message("Shrinkage"),
    message("Blends each covariance with the columns’ own variances, which steadies it when rows are few."),
    most=1,
    stops=(0.0, 0.01, 0.03, 0.1, 0.3, 0.5, 0.8, 1.0),
)


def _has_covariances(settings: "MeanSettings") -> bool:
    return settings.metric != "euclidean"


@dataclass(frozen=True, kw_only=True)
class MeanSettings(Settings):
    metric: str = setting(
        "euclidean",
        Choice(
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
    scaling: str = setting("standard", SCALING)
    shrinkage: float = setting(0.0, replace(_SHRINKAGE, applies=_has_covariances))
    variance: str = setting("sample", replace(VARIANCE, applies=_has_covariances))


@dataclass(frozen=True, kw_only=True)
class SubclassSettings(MeanSettings):
    subclass_column: str = setting(
        "",
        Name(
            message("Found by"),
            message("Sub-classes are found by k-means, or are named in a column."),
            message("k-means"),
            is_column=True,
        ),
    )
    subclasses: int = setting(
        2,
        Whole(
            message("Sub-classes"),
            message("Into how many parts k-means divides each class."),
            1,
            20,
            stops=tuple(range(1, 9)),
            applies=lambda settings: not settings.subclass_column,
        ),
    )

    def with_names(self, renamed: Mapping[str, str]) -> Self:
        return replace(self, subclass_column=renamed.get(self.subclass_column, self.subclass_column))


@dataclass(frozen=True, kw_only=True)
class DiscriminantSettings(Settings):
    constant_term: bool = setting(
        True,
        Flag(
            message("Constant term"),
            message("Adds ln(prior) − ½·ln(determinant). Without it, only the Mahalanobis distance counts."),
            applies=lambda settings: not settings.one_class,
        ),
    )
    priors: ClassWeights = setting(
        "data", replace(PRIORS, applies=lambda settings: settings.constant_term and not settings.one_class)
    )
    shrinkage: float = setting(0.0, _SHRINKAGE)
    one_class: str = setting(
        "",
        Name(
            message("One class"),
            message(
                "Fits one Gaussian to this class alone, and accepts the cases that are near enough to it."
            ),
            message("No, all classes"),
        ),
    )
    threshold: float = setting(
        3.0,
        Real(
            message("Threshold"),
            message("The greatest Mahalanobis distance at which a case is accepted."),
            most=1e6,
            stops=(1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0),
            applies=lambda settings: bool(settings.one_class),
        ),
    )
    variance: str = setting("sample", VARIANCE)
