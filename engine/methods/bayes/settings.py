from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from engine.messages import message
from engine.methods.common.settings import PRIORS, VARIANCE
from engine.methods.settings import (
    ByColumn,
    Choice,
    ClassWeights,
    Name,
    PerColumn,
    Real,
    Section,
    Settings,
    Whole,
    setting,
)
from engine.table.column import Kind

_ALPHA = Real(
    message("Smoothing (α)"),
    message("Added to every count, so that none is 0. 1 is Laplace’s rule, and less than 1 is Lidstone’s."),
    most=1e6,
    stops=(0.0, 0.01, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0),
)
_GAUSSIAN, _BERNOULLI, _MULTINOMIAL = message("Gaussian"), message("Bernoulli"), message("Multinomial")
_FORMS = {"gaussian": _GAUSSIAN, "bernoulli": _BERNOULLI, "multinomial": _MULTINOMIAL}


@dataclass(frozen=True, kw_only=True)
class NaiveSettings(Settings):
    alpha: float = setting(0.0, replace(_ALPHA, kinds=(Kind.CATEGORY, Kind.NUMBER, Kind.DATE)))
    priors: ClassWeights = setting("data", PRIORS)
    numbers: str = setting(
        "auto",
        Choice(
            message("Numbers"),
            message(
                "Gaussian suits measurements, Bernoulli yes or no, and multinomial counts. "
                "Automatic takes Bernoulli for a column of 0 and 1, and otherwise Gaussian."
            ),
            {"auto": message("Automatic"), **_FORMS},
            kinds=(Kind.NUMBER, Kind.DATE),
        ),
    )
    columns: ByColumn = setting(
        (),
        PerColumn(
            message("Exceptions"),
            message("Columns of numbers that are treated differently from the rest."),
            _FORMS,
            section=Section.DETAILS,
        ),
    )
    binarize: float = setting(
        0.5,
        Real(
            message("Bernoulli threshold"),
            message("In a Bernoulli column, a number above this counts as yes."),
            -1e50,
            1e50,
            section=Section.DETAILS,
        ),
    )
    words: str = setting(
        "multinomial",
        Choice(
            message("Words"),
            message(
                "Multinomial counts how often a word occurs in a text, and Bernoulli only whether it does."
            ),
            {"multinomial": _MULTINOMIAL, "bernoulli": _BERNOULLI},
            kinds=(Kind.TEXT,),
        ),
    )
    word_alpha: float = setting(1.0, replace(_ALPHA, label=message("Word smoothing"), kinds=(Kind.TEXT,)))
    variance: str = setting("sample", VARIANCE)
    var_smoothing: float = setting(
        0.0,
        Real(
            message("Added variance"),
            message(
                "This part of the widest column’s variance is added to every variance. "
                "scikit-learn adds 1e-9."
            ),
            most=1e6,
            section=Section.CONVENTIONS,
        ),
    )

    def with_names(self, renamed: Mapping[str, str]) -> Self:
        return replace(self, columns=tuple((renamed.get(name, name), form) for name, form in self.columns))


@dataclass(frozen=True, kw_only=True)
class TanSettings(Settings):
    alpha: float = setting(1.0, _ALPHA)
    priors: ClassWeights = setting("data", PRIORS)
    bins: int = setting(
        4,
        Whole(
            message("Bands"),
            message("A column of numbers is cut into this many bands, each with about as many rows."),
            2,
            20,
            stops=tuple(range(2, 11)),
        ),
    )
    root: str = setting(
        "",
        Name(
            message("Root"),
            message("The input that the arrows lead away from."),
            message("The first input"),
            is_column=True,
        ),
    )

    def with_names(self, renamed: Mapping[str, str]) -> Self:
        return replace(self, root=renamed.get(self.root, self.root))
