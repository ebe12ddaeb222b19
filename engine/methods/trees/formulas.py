"""The textbook's formulas for a node and a split, as expressions."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.arrays import Floats
from engine.features.schema import Schema
from engine.messages import Message, message
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.split import Split
from engine.working.conditions import Condition, Operand, Relation, narrowed
from engine.working.expr import (
    Count,
    Difference,
    Expr,
    Number,
    Product,
    Ratio,
    Result,
    Square,
    Sum,
    Symbol,
    XLogX,
)
from engine.working.notation import Line, Piece, call, operator, size_of, variable, words

_S, _S_V = variable("S"), variable("S", "v")
_CLASS_SHARE = Symbol((variable("p", "i"),))
_BRANCH_SHARE = Ratio(Symbol(size_of(_S_V)), Symbol(size_of(_S)))


@dataclass(frozen=True)
class Group:
    """Some rows: those at a node, or those on one branch."""

    conditions: tuple[Condition, ...]
    counts: tuple[Result, ...]
    size: Result
    impurity: Result


@dataclass(frozen=True)
class Trial:
    """One split, worked out."""

    split: Split
    branches: tuple[Group, ...]
    after: Result  # the branches' weighted impurity
    gain: Result
    split_info: Result
    ratio: Result


@dataclass(frozen=True)
class Formulas:
    schema: Schema
    settings: TreeSettings

    @property
    def classes(self) -> tuple[Operand, ...]:
        return tuple(Operand(self.schema.target, name) for name in self.schema.classes)

    @property
    def impurity_title(self) -> Message:
        return message("Gini") if self._is_gini else message("Entropy")

    @property
    def score_title(self) -> Message:
        return message("Gain ratio") if self.settings.criterion == "gain_ratio" else message("Gain")

    def score(self, trial: Trial) -> Result:
        """What ranks the columns."""
        return trial.ratio if self.settings.criterion == "gain_ratio" else trial.gain

    def merit(self, trial: Trial) -> Result:
        """What picks among one column's splits."""
        return trial.ratio if self.settings.cuts_by_ratio else trial.gain

    def group(self, key: str, conditions: tuple[Condition, ...], counts: Floats, name: Piece = _S) -> Group:
        counted = tuple(
            Result(
                f"{key}/count{place}",
                size_of(words(str(label))),
                Count(float(count), (*conditions, Condition(label.column, Relation.IS, label))),
                is_count=True,
            )
            for place, (label, count) in enumerate(zip(self.classes, counts, strict=True))
        )
        size = Result(f"{key}/size", size_of(name), Sum(counted), is_count=True)
        shares = [Ratio(count, size) for count in counted]
        impurity = (
            Difference(Number(1), Sum(tuple(map(Square, shares)), Square(_CLASS_SHARE), "i"))
            if self._is_gini
            else self._entropy(shares, _CLASS_SHARE, "i")
        )
        return Group(conditions, counted, size, Result(f"{key}/impurity", self._impurity_of(name), impurity))

    def trial(self, key: str, node: Group, split: Split, counts: Floats) -> Trial:
        branches = tuple(
            self.group(
                f"{key}/branch{place}", narrowed(node.conditions, test), counts[place], words(test.label())
            )
            for place, test in enumerate(split.conditions())
        )
        column = words(split.feature.name)
        shares = [Ratio(branch.size, node.size) for branch in branches]
        weighted = Sum(
            tuple(Product(share, branch.impurity) for share, branch in zip(shares, branches, strict=True)),
            Product(_BRANCH_SHARE, Symbol(self._impurity_of(_S_V))),
            "v",
        )
        after = Result(f"{key}/after", self._impurity_of(_S, operator("|"), column), weighted)
        gain = Result(f"{key}/gain", call("Gain", column), Difference(node.impurity, after))
        split_info = Result(
            f"{key}/split_info", call("SplitInfo", column), self._entropy(shares, _BRANCH_SHARE, "v")
        )
        divisor = split_info if self.settings.ratio_denominator == "split_info" else node.impurity
        ratio = Result(f"{key}/ratio", call("GainRatio", column), Ratio(gain, divisor))
        return Trial(split, branches, after, gain, split_info, ratio)

    @property
    def _is_gini(self) -> bool:
        return self.settings.criterion == "gini"

    def _impurity_of(self, *rows: Piece) -> Line:
        return call("Gini" if self._is_gini else "H", *rows)

    def _entropy(self, shares: Sequence[Expr], general: Expr, index: str) -> Expr:
        natural = self.settings.log_base == "e"
        return Difference(
            None, Sum(tuple(XLogX(share, natural) for share in shares), XLogX(general, natural), index)
        )
