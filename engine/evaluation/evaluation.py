"""The result of testing a model: its predictions, its scores and those of the baseline."""

from dataclasses import dataclass, replace
from functools import cached_property

from engine.arrays import IntArray
from engine.data.notes import Note
from engine.data.table import Table
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.metrics import ACCURACY, R_SQUARED, Metric
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.messages import Message, message


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of testing a model.

    The public attributes are `scheme`, `baseline`, `lead` and `lead_score`, with `accuracy` and
    `training_accuracy` for classification, and `r2` and `training_r2` for regression.
    """

    scheme: str  # such as "cv:10"
    seed: int
    table: Table  # whose rows were tested
    test_predictions: HeldOutPredictions
    training_predictions: HeldOutPredictions
    baseline_predictions: HeldOutPredictions  # the training rows' majority class, or their mean
    baseline_training_predictions: HeldOutPredictions
    unpruned_predictions: HeldOutPredictions | None
    fit_seconds: float | None  # None unless the model was trained just now
    test_rows_chose_pruning: bool  # whether the test rows were also the validation rows
    lead_metric: Metric
    positive_class: str | None  # the user's choice, or the rarer of two
    has_probabilities: bool  # whether the model's probabilities are true ones
    clusters: IntArray  # for each test prediction; those with one code are of one row, or of one group
    notes: tuple[Message, ...] = ()
    score_warnings: tuple[Message, ...] = ()
    leak_warning: Note | None = None

    @property
    def lead(self) -> str:
        """The name of the score that models are compared by: "accuracy", "auc" or "r2"."""
        return self.lead_metric.key

    @cached_property
    def lead_score(self) -> float:
        """The value on the test rows of the score that `lead` names."""
        return self.lead_metric.score(self.test_predictions)

    @cached_property
    def lead_training_score(self) -> float:
        return self.lead_metric.score(self.training_predictions)

    @cached_property
    def lead_baseline(self) -> float:
        return self.lead_metric.score(self.baseline_predictions)

    @property
    def warnings(self) -> list[Message]:
        """Every reason to distrust the score, the gravest first."""
        return [*([self.leak_warning.message] if self.leak_warning else ()), *self.score_warnings]

    @property
    def metric(self) -> Metric:
        """Accuracy or R², whether or not it leads."""
        return ACCURACY if self.test_predictions.labels else R_SQUARED

    @property
    def score(self) -> float:
        """The accuracy or R² on the test rows."""
        return self.metric.score(self.test_predictions)

    @property
    def baseline(self) -> float:
        """The test score of always predicting the training rows' majority class, or their mean."""
        return self.metric.score(self.baseline_predictions)

    @property
    def training_score(self) -> float:
        return self.metric.score(self.training_predictions)

    @property
    def accuracy(self) -> float | None:
        """The share of the test rows that are classified correctly, or None for regression."""
        return self.score if self.metric is ACCURACY else None

    @property
    def training_accuracy(self) -> float | None:
        """The share of the training rows that are classified correctly, or None for regression."""
        return self.training_score if self.metric is ACCURACY else None

    @property
    def r2(self) -> float | None:
        """The R² on the test rows, or None for classification."""
        return self.score if self.metric is R_SQUARED else None

    @property
    def training_r2(self) -> float | None:
        """The R² on the training rows, or None for classification."""
        return self.training_score if self.metric is R_SQUARED else None

    @property
    def rows(self) -> IntArray:
        """The indices in `table` of the test rows. A bootstrap may list a row several times."""
        return self.test_predictions.rows

    @property
    def validation_kind(self) -> ValidationKind:
        return ValidationScheme.parse(self.scheme).kind

    @property
    def tests_training_table(self) -> bool:
        """Whether the test rows come from the model's own table, and not from another sheet or file."""
        return not ValidationScheme.parse(self.scheme).uses_test_table

    @property
    def title(self) -> Message:
        title = ValidationScheme.parse(self.scheme).title
        if self.test_rows_chose_pruning:
            return message("{rows}, which also chose the pruning", rows=title)
        return title

    def starred_score(self) -> str:
        """Return the formatted lead score, with a star if the test rows also chose the pruning."""
        text = self.lead_metric.format_score(self.lead_score)
        return f"{text}*" if self.test_rows_chose_pruning else text

    def baseline_evaluation(self) -> "Evaluation":
        """Return the evaluation of the baseline on the same rows."""
        return replace(
            self,
            test_predictions=self.baseline_predictions,
            training_predictions=self.baseline_training_predictions,
            unpruned_predictions=None,
            fit_seconds=None,
            has_probabilities=True,
            score_warnings=(),
        )
