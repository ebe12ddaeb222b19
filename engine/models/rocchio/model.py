"""The Rocchio classifier: a document gets the class whose tf-idf centroid is most similar to it."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import FloatArray
from engine.data.column import ColumnKind, ColumnRole
from engine.data.row_counts import mask_left_out_rows
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import message
from engine.models.common.case import Case
from engine.models.common.contours import NO_SEGMENTS, polyline_segments
from engine.models.common.cosine import normalise_columns
from engine.models.common.scoring_model import PreprocessedModel, StepBuilders
from engine.models.common.settings import find_class_index
from engine.models.rocchio.feedback import RelevanceFeedback
from engine.models.rocchio.help import ROCCHIO_HELP
from engine.models.rocchio.settings import RocchioSettings
from engine.models.rocchio.steps import RocchioSteps
from engine.models.rocchio.tfidf import TfidfWeighting
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress
from engine.saved_arrays import Arrays, Saved
from engine.working.overlays import CurvesOverlay, Overlay


@dataclass(frozen=True, eq=False, repr=False)
class RocchioModel(PreprocessedModel):
    """A nearest-centroid classifier that compares tf-idf vectors by their cosine."""

    settings: RocchioSettings
    document_frequencies: Annotated[FloatArray, Saved("frequencies")]
    # 2 × classes × terms: the mean vector of each class's own rows, and then that of all the other rows.
    means: Annotated[FloatArray, Saved("means")]

    @classmethod
    def fit_preprocessor(cls, data: Dataset, settings: RocchioSettings, max_categories: int) -> Preprocessor:
        return super().fit_preprocessor(data, settings, max_categories).with_zero_fill()

    @classmethod
    def scaling_for(cls, settings: RocchioSettings) -> str:
        return "none"

    @classmethod
    def fit_arrays(
        cls, preprocessor: Preprocessor, data: Dataset, settings: RocchioSettings, progress: Progress
    ) -> Arrays:
        if settings.feedback != "none":
            _check_feedback(data, settings)
        counts = preprocessor.transform(data.x)
        document_frequencies = (counts > 0).sum(axis=1, dtype=np.float64)
        documents = TfidfWeighting(data, preprocessor, settings, document_frequencies).transform(counts)
        one_hot = np.eye(len(data.schema.classes))[data.y]
        means = []
        for membership in (one_hot, 1 - one_hot):
            row_weights = membership / membership.sum(axis=0).clip(1)
            means.append((documents @ row_weights).T)
        return {"frequencies": document_frequencies, "means": np.array(means)}

    @cached_property
    def tfidf(self) -> TfidfWeighting:
        return TfidfWeighting(self.data, self.preprocessor, self.settings, self.document_frequencies)

    @cached_property
    def centroids(self) -> FloatArray:
        """Return the centroids as classes × terms, with negative weights set to 0."""
        own_means = self.means[0]
        other_means = self.means[1]
        return (self.settings.beta * own_means - self.settings.gamma * other_means).clip(0)

    @cached_property
    def feedback(self) -> RelevanceFeedback | None:
        return None if self.settings.feedback == "none" else RelevanceFeedback(self.tfidf)

    @property
    def has_probabilities(self) -> bool:
        return False

    def scores(self, x: FloatArray) -> FloatArray:
        """Return the cosine between each centroid and each case, as classes × cases."""
        documents = self.tfidf.weights(self.preprocessor.transform(x))
        return normalise_columns(self.centroids.T).T @ normalise_columns(documents)

    def overlays(self) -> tuple[Overlay, ...]:
        description = message("Each line points the way of a class’s centroid.")
        return tuple(
            CurvesOverlay(partial(self._centroid_ray, class_index), description, class_index, is_bold=True)
            for class_index in range(len(self.classes))
        )

    def _centroid_ray(self, class_index: int, grid: DecisionGrid) -> FloatArray:
        """Return the segment from the origin towards a class's centroid, or none if it has no direction."""
        x_term = self.preprocessor.find_dimension(grid.x_feature)
        y_term = self.preprocessor.find_dimension(grid.y_feature)
        if x_term is None or y_term is None:
            return NO_SEGMENTS
        idf = self.tfidf.idf[[x_term, y_term]]
        centroid = self.centroids[class_index, [x_term, y_term]]
        if not idf.all() or not centroid.any():
            return NO_SEGMENTS
        direction = normalise_columns((centroid / idf)[:, None])  # the plot's axes show counts, not tf-idf
        length = np.hypot(grid.xs[-1], grid.ys[-1])
        return polyline_segments(direction * [0, length])

    @cached_property
    def _steps(self) -> RocchioSteps:
        return RocchioSteps(
            self.data,
            self.preprocessor,
            self.settings,
            self.tfidf,
            self.training_points,
            self.means,
            self.centroids,
            self.overlays(),
        )

    def training_steps(self) -> StepBuilders:
        feedback_steps = self.feedback.steps() if self.feedback else []
        return [*self._steps.training_steps(), *feedback_steps]

    def prediction_steps(self, case: Case) -> StepBuilders:
        return self._steps.prediction_steps(case)

    def to_json(self) -> dict[str, object]:
        return {
            "columns": self.preprocessor.dimension_names,
            "idf": self.tfidf.idf.tolist(),
            "centroids": self.centroids.tolist(),
        }


def _check_feedback(data: Dataset, settings: RocchioSettings) -> None:
    """Raise DataError if the relevant class or the query row does not exist."""
    if settings.relevant:
        find_class_index(data, settings.relevant)
    if (settings.query_row or 0) > len(data.table):
        raise DataError(
            message("The table has no row {row}.", row=str(settings.query_row)),
            message("Choose a query row from 1 to {last}.", last=len(data.table)),
        )
    if settings.query_row and mask_left_out_rows(data.table)[settings.query_row - 1]:
        raise DataError(
            message("Row {row} fails the filter or has a count of 0.", row=str(settings.query_row)),
            message("Choose another query row."),
        )


def _check_data(table: Table) -> DataError | None:
    """Return an error if the inputs look like measurements rather than counts of terms, or else None."""
    inputs = table.columns_with_role(ColumnRole.INPUT)
    has_text = any(column.kind is ColumnKind.TEXT for column in inputs)
    numeric = [column for column in inputs if column.kind.is_numeric]
    # Counts are never negative, and most terms are absent from some row.
    with_negatives = [column for column in numeric if (column.values < 0).any()]
    all_positive = [column for column in numeric if (column.values > 0).all()]
    is_mostly_positive = 2 * len(all_positive) > len(numeric)
    if with_negatives or (is_mostly_positive and not has_text):
        return DataError(
            message(
                "Rocchio is for texts and counts of terms, and “{name}” holds measurements.",
                name=(with_negatives or all_positive)[0].name,
            ),
            message("Use nearest mean, its counterpart for measurements."),
        )
    return None


ROCCHIO = RocchioModel.build_method(
    "rocchio",
    message("Rocchio"),
    message("For texts: a case goes to the class whose tf-idf centroid points most nearly its way."),
    RocchioSettings(),
    RocchioSettings(),
    presets={"negative": (message("With negative examples"), RocchioSettings(beta=0.75, gamma=0.15))},
    check_data=_check_data,
    help=ROCCHIO_HELP,
)
