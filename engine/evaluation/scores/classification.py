"""The scores of a model that predicts classes."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.evaluation.curves import mann_whitney_u
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.scores.score_working import (
    MAX_TERMS,
    ScoreWorking,
    build_mean_working,
    build_score_working,
    count_result,
)
from engine.messages import Message, message
from engine.working.expr import Difference, Number, Product, Ratio, Result, Square, Sum, given_result
from engine.working.notation import variable
from engine.working.step import Formula, StepCell, StepTable


def explain_accuracy(trial: HeldOutPredictions) -> ScoreWorking:
    right, rows = len(trial) - trial.error_count, len(trial)
    told = message("Of the {rows} rows tested, {right} got the right class.", rows=rows, right=right)
    return build_score_working(
        message("Accuracy"),
        Ratio(count_result("right", right), count_result("rows", rows)),
        told,
        with_symbols=False,
    )


@dataclass(frozen=True)
class _PerClassScore:
    """A score that each class has, and whose mean is the model's."""

    name: Message
    description: Message
    undefined_message: Callable[[str], Message]
    ratio: Callable[[HeldOutPredictions, int], Ratio]
    skips_absent_classes: bool = False  # only classes that tested rows have count in the mean
    ratio_headings: tuple[str, str] = ("TP", "TP + FN")  # the headings over the ratio's top and bottom

    def __call__(self, evaluation: Evaluation, label: int | None) -> ScoreWorking:
        trial = evaluation.test_predictions
        if label is not None:
            ratio, name = self.ratio(trial, label), trial.labels[label]
            lead = (self.description, message("Here the positive class is “{name}”.", name=name))
            return (
                build_score_working(self.name, ratio, *lead)
                if _is_defined(ratio)
                else ScoreWorking((*lead, self.undefined_message(name)), None)
            )
        classes = [
            each
            for each in trial.present_classes
            if not self.skips_absent_classes or trial.confusion_matrix[each].any()
        ]
        ratios = {each: self.ratio(trial, each) for each in classes}
        values = {
            each: Result(f"class{each}", (), ratio) for each, ratio in ratios.items() if _is_defined(ratio)
        }
        rows: list[list[StepCell]] = [
            [
                trial.labels[each],
                *(
                    Result(f"{side}{each}", (), part, True)
                    for side, part in enumerate((r.numerator, r.denominator))
                ),
                values.get(each, message("undefined")),
            ]
            for each, r in ratios.items()
        ]
        grid = StepTable.from_rows([message("Class"), *self.ratio_headings, self.name], rows)
        if missing := [each for each in classes if each not in values]:
            return ScoreWorking(
                (
                    self.description,
                    grid,
                    self.undefined_message(trial.labels[missing[0]]),
                    message("So the mean is undefined too."),
                ),
                None,
            )
        return build_mean_working(
            message("Mean"), [each.value for each in values.values()], self.description, grid
        )


def _is_defined(ratio: Ratio) -> bool:
    return Result("bottom", (), ratio.denominator).value > 0


def _outcomes(trial: HeldOutPredictions, label: int) -> tuple[Result, Result, Result]:
    """True positives, false positives and false negatives."""
    matrix, right = trial.confusion_matrix, trial.confusion_matrix[label, label]
    return (
        count_result("TP", right),
        count_result("FP", matrix[:, label].sum() - right),
        count_result("FN", matrix[label].sum() - right),
    )


def _precision(trial: HeldOutPredictions, label: int) -> Ratio:
    found, false, _missed = _outcomes(trial, label)
    return Ratio(found, Sum((found, false)))


def _recall(trial: HeldOutPredictions, label: int) -> Ratio:
    found, _false, missed = _outcomes(trial, label)
    return Ratio(found, Sum((found, missed)))


def _f1(trial: HeldOutPredictions, label: int) -> Ratio:
    found, false, missed = _outcomes(trial, label)
    return Ratio(Product(Number(2), found), Sum((Product(Number(2), found), false, missed)))


def _auc(trial: HeldOutPredictions, label: int) -> Ratio:
    positives = int(trial.confusion_matrix[label].sum())
    pairs = Product(
        given_result("P", (variable("P"),), positives, True),
        given_result("N", (variable("N"),), len(trial) - positives, True),
    )
    return Ratio(given_result("U", (variable("U"),), mann_whitney_u(trial, label), True), pairs)


def _untested(name: str) -> Message:
    return message("No tested row has the class “{name}”, so this is 0/0, which is undefined.", name=name)


RECALL = _PerClassScore(
    message("Recall"),
    message("Recall is the share of a class’s rows that the model finds (TP) rather than misses (FN)."),
    _untested,
    _recall,
)
BALANCED_ACCURACY = _PerClassScore(
    message("Recall"),
    message(
        "Balanced accuracy is the mean of the classes’ recalls, so that a small "
        "class counts as much as a large one."
    ),
    _untested,
    _recall,
    skips_absent_classes=True,
)
PRECISION = _PerClassScore(
    message("Precision"),
    message(
        "Precision is the share of the rows given a class that really have it (TP) rather than not (FP)."
    ),
    lambda name: message("The model never answers “{name}”, so this is 0/0, which is undefined.", name=name),
    _precision,
    ratio_headings=("TP", "TP + FP"),
)
F1 = _PerClassScore(
    message("F1"),
    message("F1 is the harmonic mean of precision and recall: 2·TP out of 2·TP + FP + FN."),
    _untested,
    _f1,
    ratio_headings=("2·TP", "2·TP + FP + FN"),
)
AUC = _PerClassScore(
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
    ratio_headings=("U", "P·N"),
    skips_absent_classes=True,
)


def explain_kappa(trial: HeldOutPredictions) -> ScoreWorking:
    matrix, rows = trial.confusion_matrix, len(trial)
    products = [
        Product(Number(int(matrix[each].sum())), Number(int(matrix[:, each].sum())))
        for each in trial.present_classes
    ]
    total = (
        Sum(tuple(products))
        if len(products) <= MAX_TERMS
        else Number(int(matrix.sum(axis=1) @ matrix.sum(axis=0)))
    )
    seen = Result("seen", (variable("p", "o"),), Ratio(Number(rows - trial.error_count), Number(rows)))
    by_chance = Result("chance", (variable("p", "e"),), Ratio(total, Square(Number(rows))))
    lead = (
        message(
            "Kappa compares the accuracy with what chance would give: for each "
            "class, its rows times its answers."
        ),
        Formula(seen, with_symbols=False),
        Formula(by_chance, with_symbols=False),
    )
    if len(trial.present_classes) < 2:
        return ScoreWorking(
            (*lead, message("Chance alone is always right here, so kappa is 0/0, which is undefined.")), None
        )
    return build_score_working(
        (variable("κ"),), Ratio(Difference(seen, by_chance), Difference(Number(1), by_chance)), *lead
    )
