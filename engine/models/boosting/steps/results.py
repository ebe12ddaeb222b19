"""The figures of one tree's round, each with its formula."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import IntArray
from engine.messages import Message, message
from engine.models.boosting.booster import Booster, TreeFit
from engine.models.boosting.loss import BinaryLogLoss
from engine.models.boosting.trees import MIN_DENOMINATOR
from engine.models.common.step_parts import (
    MAX_FORMULAS,
    class_size,
    labelled_row_conditions,
    make_unpadded_result,
    training_size,
)
from engine.working.expr import (
    Count,
    Difference,
    Exp,
    Expr,
    Log,
    Number,
    Product,
    Ratio,
    Result,
    Sum,
    Symbol,
    Total,
    given_result,
)
from engine.working.notation import variable
from engine.working.step import Formula, StepBlock

MAX_ROWS_IN_FULL = 50  # a table of up to this many rows is worked out row by row
_MAX_EXPONENT = 700  # a larger power of e would overflow
LEAF_HEADING = message("Leaf")
LEAF_VALUE_HEADING = message("Leaf value γ")


def learning_rate(booster: Booster) -> Result:
    return make_unpadded_result("rate", (variable("η"),), booster.settings.learning_rate)


def sigmoid(score: Expr) -> Expr:
    return Ratio(Number(1), Sum((Number(1), Exp(Difference(None, score)))))


def initial_score(booster: Booster, output: int) -> Result:
    """Return the starting guess of one output, worked out from the training rows."""
    data = booster.data
    loss = booster.rows.loss
    expr: Expr
    if isinstance(loss, BinaryLogLoss):
        odds = Ratio(class_size(data, loss.positive), class_size(data, 1 - loss.positive))
        expr = Log(odds, natural=True)
    elif data.schema.classes:
        expr = Log(Ratio(class_size(data, output), training_size(data)), natural=True)
    else:
        values = tuple(data.y.tolist()) if len(data) <= MAX_FORMULAS else ()
        total = Total(float(data.y.sum()), data.schema.target, labelled_row_conditions(data), values)
        expr = Ratio(total, training_size(data))
    return Result(f"initial{output}", (variable("F", "0"),), expr)


@dataclass(frozen=True, eq=False)
class TreeResults:
    """Builds the results of one tree. A row is an index into the training data."""

    fit: TreeFit

    @property
    def has_classes(self) -> bool:
        return bool(self.fit.booster.output_classes)

    def target(self, row: int) -> Result:
        return make_unpadded_result(f"target{self.fit.output}/{row}", (variable("y"),), self.fit.targets[row])

    def score(self, row: int, output: int) -> Result:
        """Return a row's score before this round. Its key is that of the last round's `new_score`."""
        n_rounds = self.fit.round_number - 1
        if not n_rounds:
            return initial_score(self.fit.booster, output)
        symbol = (variable("F", str(n_rounds)),)
        return given_result(f"score{n_rounds}/{output}/{row}", symbol, self.fit.scores[output, row])

    def prediction(self, row: int) -> Result:
        """Return the number or the probability that the row's scores stand for."""
        score = self.score(row, self.fit.output)
        if not self.has_classes:
            return score
        n_outputs = len(self.fit.scores)
        expr = sigmoid(score)
        if n_outputs > 1:
            scores = [self.score(row, output) for output in range(n_outputs)]
            powers = Sum(tuple(map(Exp, scores)), Exp(Symbol((variable("F"),))))
            expr = Ratio(Exp(score), powers)
        if np.abs(self.fit.scores[:, row]).max() > _MAX_EXPONENT:
            expr = Number(float(self.fit.predictions[row]))
        return Result(f"p{self.fit.index}/{row}", (variable("p"),), expr)

    def residual(self, row: int) -> Result:
        expr = Difference(self.target(row), self.prediction(row))
        return Result(f"r{self.fit.index}/{row}", (variable("r"),), expr)

    def rows_at(self, node: int) -> IntArray:
        return self.fit.grown.samples_at(node).rows

    def size(self, node: int, side: str = "") -> Result:
        grown = self.fit.grown
        conditions = (*labelled_row_conditions(self.fit.booster.data), *grown.path_conditions(node))
        count = Count(float(grown.tree.row_counts[node]), conditions)
        return Result(f"n{self.fit.index}/{node}", (variable("n", side),), count, is_count=True)

    def residual_sum(self, node: int, side: str = "") -> Result:
        rows = self.rows_at(node)
        expr: Expr = Number(float(self.fit.residuals[rows].sum()))
        if len(self.fit.residuals) <= MAX_ROWS_IN_FULL:
            expr = Sum(tuple(map(self.residual, rows.tolist())))
        return Result(f"S{self.fit.index}/{node}", (variable("S", side),), expr)

    def weight(self, node: int) -> Result:
        """Return what a node's sum of residuals is divided by: its rows, or their sum of p(1 − p)."""
        if not self.has_classes:
            return self.size(node)
        rows = self.rows_at(node)
        expr: Expr = Number(float(self.fit.weights[rows].sum()))
        if len(self.fit.residuals) <= MAX_ROWS_IN_FULL:
            probabilities = map(self.prediction, rows.tolist())
            expr = Sum(tuple(Product(p, Difference(Number(1), p)) for p in probabilities))
        return Result(f"W{self.fit.index}/{node}", (variable("W"),), expr)

    def leaf_value(self, node: int) -> Result:
        l2 = self.fit.booster.settings.l2
        weight = self.weight(node)
        denominator = Sum((weight, make_unpadded_result("l2", (variable("λ"),), l2))) if l2 else weight
        is_certain = weight.value + l2 < MIN_DENOMINATOR
        expr = Number(0) if is_certain else Ratio(self.residual_sum(node), denominator)
        return Result(f"gamma{self.fit.index}/{node}", (variable("γ"),), expr)

    def leaf_rule(self) -> Message:
        if self.has_classes:
            return message(
                "A leaf’s value γ turns its residuals, which are probabilities, into a change of the score. "
                "S is the sum of its residuals, and W the sum of p(1 − p) over its rows."
            )
        return message("A leaf’s value γ comes from the sum S of its residuals and its number of rows n.")

    def leaf_formulas(self, node: int) -> list[StepBlock]:
        """Return the formula of a leaf's value, after those of its sums if they are short."""
        sums = [self.residual_sum(node), self.weight(node)]
        short = [each for each in sums if isinstance(each.expr, Sum) and len(each.expr.terms) <= MAX_FORMULAS]
        return [*(Formula(each, with_symbols=False) for each in short), Formula(self.leaf_value(node))]

    def new_score(self, row: int, leaf_value: Result) -> Result:
        fit = self.fit
        change = Product(learning_rate(fit.booster), leaf_value)
        return Result(
            f"score{fit.round_number}/{fit.output}/{row}",
            (variable("F", str(fit.round_number)),),
            Sum((self.score(row, fit.output), change)),
        )
