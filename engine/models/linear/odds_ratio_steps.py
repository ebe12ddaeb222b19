"""The step of logistic regression's working that turns weights into odds ratios."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import IntArray
from engine.messages import Message, message
from engine.models.common.step_parts import (
    MAX_FORMULAS,
    lazy_grid,
    make_result,
    make_unpadded_result,
)
from engine.models.linear.contrasts import ClassContrast
from engine.models.linear.odds_ratios import Z_95, OddsRatioEstimates
from engine.working.expr import Difference, Exp, Expr, Number, Product, Result, Sum
from engine.working.notation import text_run, variable
from engine.working.overlays import Overlay
from engine.working.step import Formula, Step, StepBlock, StepCell

_LOW_HEADING = message("95% low")
_HIGH_HEADING = message("95% high")


@dataclass(frozen=True, eq=False)
class OddsRatioStep:
    """Builds the step for one of the class contrasts. Its methods take the index of an input contrast."""

    estimates: OddsRatioEstimates
    class_index: int  # among the class contrasts
    unit_weight: Callable[[int, int], Result]  # the weight of an output and a dimension, per original unit
    overlays: tuple[Overlay, ...]

    def build(self) -> Step:
        contrasts = self.estimates.input_contrasts
        errors = self.estimates.standard_errors[self.class_index]
        headings = [message("Change"), message("Odds ratio")]
        has_intervals = not np.isnan(errors).all()
        if has_intervals:
            headings += [_LOW_HEADING, _HIGH_HEADING]
        order = self._order()

        def table_row(position: int) -> list[StepCell]:
            index = int(order[position])
            contrast = contrasts[index]
            change = message("{label}: {value}", label=contrast.feature.name, value=contrast.describe())
            cells: list[StepCell] = [change, self._ratio(index)]
            if has_intervals:
                cells += self._interval(index) or ["", ""]
            return cells

        blocks: list[StepBlock] = [self._describe_odds()]
        if any(contrast.unit is None for contrast in contrasts):
            blocks.append(message("Each category is set against the commonest one in its column."))
        blocks.append(lazy_grid(headings, len(order), table_row))
        if len(order):
            blocks += self._worked_example(int(order[0]))
        title = message("The odds ratios of “{name}”", name=self._classes.name)
        return Step(title, (*blocks, *self.estimates.notes()), overlays=self.overlays)

    @property
    def _classes(self) -> ClassContrast:
        return self.estimates.class_contrasts[self.class_index]

    def _order(self) -> IntArray:
        """Return the order of the rows. A long table starts with the clearest effects."""
        contrasts = self.estimates.input_contrasts
        if len(contrasts) <= 2 * MAX_FORMULAS:
            return np.arange(len(contrasts))
        errors = self.estimates.standard_errors[self.class_index]
        if np.isnan(errors).all():  # the size of the effect of a typical change must do
            errors = np.array([contrast.factor / contrast.spread for contrast in contrasts])
        return np.argsort(-np.abs(self.estimates.log_ratios[self.class_index]) / errors, kind="stable")

    def _describe_odds(self) -> Message:
        if self._classes.other_output is None:
            return message(
                "An odds ratio is what a change in one column multiplies the odds of “{name}” by, "
                "while the other columns stay the same.",
                name=self._classes.name,
            )
        return message(
            "An odds ratio is what a change in one column multiplies the odds of “{name}” against "
            "“{other}” by, while the other columns stay the same.",
            name=self._classes.name,
            other=self._classes.other_name,
        )

    def _worked_example(self, index: int) -> list[StepBlock]:
        contrast = self.estimates.input_contrasts[index]
        introduction = message(
            "For “{column}”, {change}, the weights change the logarithm of the odds by β.",
            column=contrast.feature.name,
            change=contrast.describe(),
        )
        blocks: list[StepBlock] = [
            introduction,
            Formula(self._log_ratio(index), with_symbols=False),
            Formula(self._ratio(index)),
        ]
        if interval := self._interval(index):
            blocks.append(
                message("The standard error SE of β comes from the inverse of the loss’s Hessian.")
                if self.estimates.groups is None
                else message("The standard error SE of β allows for the rows that belong to one group.")
            )
            blocks += map(Formula, interval)
        return blocks

    def _key(self, name: str, index: int) -> str:
        return f"{name}{self.class_index}/{index}"

    def _logit_change(self, output: int, index: int) -> Expr:
        contrast = self.estimates.input_contrasts[index]
        weight = None if contrast.dimension is None else self.unit_weight(output, contrast.dimension)
        if contrast.reference_dimension is not None:
            return Difference(weight, self.unit_weight(output, contrast.reference_dimension))
        assert weight is not None  # at most one level has no dimension
        terms: list[Expr] = [weight]
        if contrast.unit not in (None, 1):
            terms = [Product(make_unpadded_result(self._key("unit", index), (), contrast.unit), weight)]
        for term in contrast.collinear_terms:
            amount = make_unpadded_result(self._key(f"rise {term.dimension}/", index), (), term.amount)
            terms.append(Product(amount, self.unit_weight(output, term.dimension)))
        return Sum(tuple(terms)) if contrast.collinear_terms else terms[0]

    def _log_ratio(self, index: int) -> Result:
        change = self._logit_change(self._classes.output, index)
        if self._classes.other_output is not None:
            change = Difference(change, self._logit_change(self._classes.other_output, index))
        return make_result(self._key("log odds ratio", index), (variable("β"),), change)

    def _ratio(self, index: int) -> Result:
        return make_result(self._key("odds ratio", index), (text_run("OR"),), Exp(self._log_ratio(index)))

    def _interval(self, index: int) -> list[Result]:
        """Return the two ends of a ratio's interval, or nothing if it has none."""
        error = self.estimates.standard_errors[self.class_index, index]
        if np.isnan(error):
            return []
        log_ratio = self._log_ratio(index)
        margin = Product(Number(Z_95), make_result(self._key("error", index), (text_run("SE"),), error))
        return [
            make_result(
                self._key("low", index), (text_run(_LOW_HEADING),), Exp(Difference(log_ratio, margin))
            ),
            make_result(self._key("high", index), (text_run(_HIGH_HEADING),), Exp(Sum((log_ratio, margin)))),
        ]
