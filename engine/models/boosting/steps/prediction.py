"""The working of one prediction: the trees are added up, and the sum becomes a probability."""

from dataclasses import dataclass
from functools import cached_property

from engine.arrays import FloatArray, IntArray
from engine.messages import message
from engine.models.boosting.booster import Booster
from engine.models.boosting.loss import BinaryLogLoss
from engine.models.boosting.steps.results import LEAF_HEADING, LEAF_VALUE_HEADING, learning_rate, sigmoid
from engine.models.common.case import Case
from engine.models.common.step_parts import CLASS_HEADING, MAX_FORMULAS, lazy_grid
from engine.working.expr import Difference, Expr, Number, Product, Result, Sum, given_result
from engine.working.notation import RunStyle, TextRun, function_call, text_run, variable
from engine.working.step import Formula, MemberLink, Step, StepBlock, StepCell
from engine.working.working import Working


def build_case_working(booster: Booster, case: Case) -> Working:
    steps = _CaseSteps(booster, case)
    builders = [steps.leaves_step, steps.sum_step]
    return Working.from_builders([*builders, steps.probability_step] if case.model.classes else builders)


@dataclass(frozen=True, eq=False)
class _CaseSteps:
    booster: Booster
    case: Case

    @cached_property
    def _leaves(self) -> IntArray:
        trees = self.booster.trees
        return trees.find_leaves(self.case.x[:, None], range(len(trees)))[:, 0]

    @cached_property
    def _values(self) -> FloatArray:
        return self.booster.trees.nodes.value[self._leaves]

    def _value(self, tree: int) -> Result:
        return given_result(f"value{tree}", (variable("γ"),), self._values[tree])

    def _initial_score(self, output: int) -> Result:
        return given_result(
            f"initial{output}", (variable("F", "0"),), self.booster.history.initial_scores[output]
        )

    def _total(self, output: int) -> Result:
        trees = range(output, len(self._values), self.booster.trees.n_outputs)
        expr: Expr = Number(float(self._values[trees].sum()))
        if len(trees) <= MAX_FORMULAS:
            expr = Sum(tuple(map(self._value, trees)))
        return Result(f"total{output}", (TextRun("Σ", RunStyle.LARGE_OPERATOR), variable("γ")), expr)

    def _score(self, output: int) -> Result:
        change = Product(learning_rate(self.booster), self._total(output))
        return Result(f"score{output}", (variable("F"),), Sum((self._initial_score(output), change)))

    def leaves_step(self) -> Step:
        trees = self.booster.trees
        class_heading = [CLASS_HEADING] if trees.n_outputs > 1 else []

        def table_row(tree: int) -> list[StepCell]:
            name = [self.booster.output_classes[tree % trees.n_outputs]] if class_heading else []
            leaf = int(trees.nodes.node_id[self._leaves[tree]]) + 1
            return [str(tree + 1), *name, str(leaf), self._value(tree)]

        blocks: tuple[StepBlock, ...] = (
            *self.case.missing_and_unseen_notes(),
            message("The case goes down every tree, and takes the value of the leaf where it ends."),
            lazy_grid(
                [message("Tree"), *class_heading, LEAF_HEADING, LEAF_VALUE_HEADING], len(trees), table_row
            ),
        )
        button = MemberLink(message("Follow the case through a tree"))
        return Step(message("Ask each tree"), blocks, buttons=(button,))

    def sum_step(self) -> Step:
        """Return the step that adds up the trees, which is the last where a number is predicted."""
        classes = self.booster.output_classes
        total = self._total(0)
        blocks: list[StepBlock] = [
            message("The sum of the leaf values, times the learning rate η, is added to the starting guess.")
        ]
        if len(classes) > 1:
            blocks.append(message("For the class “{name}”:", name=classes[0]))
        blocks += [Formula(total, with_symbols=False), Formula(self._score(0))]
        if not classes:
            return self.case.regression_step(blocks, self._score(0))
        if len(classes) > 1:
            blocks.append(
                lazy_grid(
                    [CLASS_HEADING, "F₀", "Σ γ", "F"],
                    len(classes),
                    lambda k: [classes[k], self._initial_score(k), self._total(k), self._score(k)],
                )
            )
        return Step(message("Add up the trees"), tuple(blocks))

    def probability_step(self) -> Step:
        classes = self.case.model.classes
        loss = self.booster.rows.loss
        if not isinstance(loss, BinaryLogLoss):
            scores = list(map(self._score, range(len(classes))))
            return self.case.classification_step(*self.case.softmax_blocks(scores, message("Score")))

        def probability(index: int, expr: Expr) -> Result:
            return Result(f"probability{index}", function_call("P", text_run(classes[index])), expr)

        positive = probability(loss.positive, sigmoid(self._score(0)))
        negative = probability(1 - loss.positive, Difference(Number(1), positive))
        rule = message(
            "The score F is the log-odds of “{name}”, which the logistic function turns into a probability.",
            name=classes[loss.positive],
        )
        probabilities = [negative, positive] if loss.positive else [positive, negative]
        return self.case.classification_step([rule, Formula(positive), Formula(negative)], probabilities)
