"""The scores of a model that predicts classes."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.evaluation.curves import pairs_in_order
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.sums import MOST_TERMS, Sums, count_of, ending_in, mean_of
from engine.evaluation.trial import Trial
from engine.messages import Message, message
from engine.working.expr import Difference, Number, Product, Ratio, Result, Square, Sum, given
from engine.working.notation import variable
from engine.working.step import Cell, Formula, Grid


def accuracy(trial: Trial) -> Sums:
    right, rows = len(trial) - trial.errors, len(trial)
    told = message("Of the {rows} rows tested, {right} got the right class.", rows=rows, right=right)
    return ending_in(
        message("Accuracy"), Ratio(count_of("right", right), count_of("rows", rows)), told, with_symbols=False
    )


@dataclass(frozen=True)
class _PerClass:
    """A score that each class has, and whose mean is the model's."""

    name: Message
    meaning: Message
    undefined: Callable[[str], Message]
    ratio: Callable[[Trial, int], Ratio]
    needs_rows: bool = False  # only classes that tested rows have count in the mean
    parts: tuple[str, str] = ("TP", "TP + FN")  # the headings over the ratio's top and bottom

    def __call__(self, evaluation: Evaluation, label: int | None) -> Sums:
        trial = evaluation.trial
        if label is not None:
            ratio, name = self.ratio(trial, label), trial.labels[label]
            lead = (self.meaning, message("Here the positive class is “{name}”.", name=name))
            return (
                ending_in(self.name, ratio, *lead)
                if _is_defined(ratio)
                else Sums((*lead, self.undefined(name)), None)
            )
        classes = [each for each in trial.classes if not self.needs_rows or trial.confusion[each].any()]
        ratios = {each: self.ratio(trial, each) for each in classes}
        values = {
            each: Result(f"class{each}", (), ratio) for each, ratio in ratios.items() if _is_defined(ratio)
        }
        rows: list[list[Cell]] = [
            [
                trial.labels[each],
                *(Result(f"{side}{each}", (), part, True) for side, part in enumerate((r.top, r.bottom))),
                values.get(each, message("undefined")),
            ]
            for each, r in ratios.items()
        ]
        grid = Grid.of([message("Class"), *self.parts, self.name], rows)
        if missing := [each for each in classes if each not in values]:
            return Sums(
                (
                    self.meaning,
                    grid,
                    self.undefined(trial.labels[missing[0]]),
                    message("So the mean is undefined too."),
                ),
                None,
            )
        return mean_of(message("Mean"), [each.value for each in values.values()], self.meaning, grid)


def _is_defined(ratio: Ratio) -> bool:
    return Result("bottom", (), ratio.bottom).value > 0


def _outcomes(trial: Trial, label: int) -> tuple[Result, Result, Result]:
    """True positives, false positives and false negatives."""
    matrix, right = trial.confusion, trial.confusion[label, label]
    return (
        count_of("TP", right),
        count_of("FP", matrix[:, label].sum() - right),
        count_of("FN", matrix[label].sum() - right),
    )


def _precision(trial: Trial, label: int) -> Ratio:
    found, false, _missed = _outcomes(trial, label)
    return Ratio(found, Sum((found, false)))


def _recall(trial: Trial, label: int) -> Ratio:
    found, _false, missed = _outcomes(trial, label)
    return Ratio(found, Sum((found, missed)))


def _f1(trial: Trial, label: int) -> Ratio:
    found, false, missed = _outcomes(trial, label)
    return Ratio(Product(Number(2), found), Sum((Product(Number(2), found), false, missed)))


def _auc(trial: Trial, label: int) -> Ratio:
    positives = int(trial.confusion[label].sum())
    pairs = Product(
        given("P", (variable("P"),), positives, True),
        given("N", (variable("N"),), len(trial) - positives, True),
    )
    return Ratio(given("U", (variable("U"),), pairs_in_order(trial, label), True), pairs)


def _untested(name: str) -> Message:
    return message("No tested row has the class “{name}”, so this is 0/0, which is undefined.", name=name)


RECALL = _PerClass(
    message("Recall"),
    message("Recall is the share of a class’s rows that the model finds (TP) rather than misses (FN)."),
    _untested,
    _recall,
)
BALANCED = _PerClass(
    message("Recall"),
    message(
        "Balanced accuracy is the mean of the classes’ recalls, so that a small "
        "class counts as much as a large one."
    ),
    _untested,
    _recall,
    needs_rows=True,
)
PRECISION = _PerClass(
    message("Precision"),
    message(
        "Precision is the share of the rows given a class that really have it (TP) rather than not (FP)."
    ),
    lambda name: message("The model never answers “{name}”, so this is 0/0, which is undefined.", name=name),
    _precision,
    parts=("TP", "TP + FP"),
)
F1 = _PerClass(
    message("F1"),
    message("F1 is the harmonic mean of precision and recall: 2·TP out of 2·TP + FP + FN."),
    _untested,
    _f1,
    parts=("2·TP", "2·TP + FP + FN"),
)
AUC = _PerClass(
    message("AUC"),
    message(
        "Each of a class’s P rows is paired with each of the N others. "
        "In U pairs the model gives the class’s own row "
        "the higher probability or score; a tie counts as half. That share is the area under the ROC curve."
    ),
    lambda name: message(
        "The tested rows are all “{name}” or none are, so there is no pair and this is undefined.", name=name
    ),
    _auc,
    parts=("U", "P·N"),
    needs_rows=True,
)


def kappa(trial: Trial) -> Sums:
    matrix, rows = trial.confusion, len(trial)
    products = [
        Product(Number(int(matrix[each].sum())), Number(int(matrix[:, each].sum()))) for each in trial.classes
    ]
    total = (
        Sum(tuple(products))
        if len(products) <= MOST_TERMS
        else Number(int(matrix.sum(axis=1) @ matrix.sum(axis=0)))
    )
    seen = Result("seen", (variable("p", "o"),), Ratio(Number(rows - trial.errors), Number(rows)))
    by_chance = Result("chance", (variable("p", "e"),), Ratio(total, Square(Number(rows))))
    lead = (
        message(
            "Kappa compares the accuracy with what chance would give: for each "
            "class, its rows times its answers."
        ),
        Formula(seen, with_symbols=False),
        Formula(by_chance, with_symbols=False),
    )
    if len(trial.classes) < 2:
        return Sums(
            (*lead, message("Chance alone is always right here, so kappa is 0/0, which is undefined.")), None
        )
    return ending_in(
        (variable("κ"),), Ratio(Difference(seen, by_chance), Difference(Number(1), by_chance)), *lead
    )
