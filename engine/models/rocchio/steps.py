"""The working of a Rocchio classifier: the idf, the tf-idf table, the centroids and a case's cosines."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from engine.arrays import FloatArray
from engine.data.row_counts import label_distinct_rows
from engine.messages import message
from engine.models.common.case import Case, formula_blocks
from engine.models.common.cosine import cosine_expr, vector_norm
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.step_parts import MAX_FORMULAS, lazy_grid, make_unpadded_result
from engine.models.rocchio.settings import RocchioSettings
from engine.models.rocchio.tfidf import TERM_HEADING, TfidfWeighting
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import Preprocessor
from engine.working.expr import Difference, Expr, Largest, Number, Product, Ratio, Reduction, Result, Vector
from engine.working.notation import function_call, text_run, variable
from engine.working.overlays import Overlay
from engine.working.step import Formula, Step, StepBlock, StepCell

_MAX_CELLS_WORKED_OUT = 600  # of the tf-idf table; a larger one's means are taken as given
# These index the first axis of `means`.
_OWN_CLASS = 0
_OTHER_CLASSES = 1


@dataclass(frozen=True, eq=False)
class RocchioSteps:
    """Builds the steps of training and of a prediction from a fitted model's arrays."""

    data: Dataset
    preprocessor: Preprocessor
    settings: RocchioSettings
    tfidf: TfidfWeighting
    counts: FloatArray  # terms × training rows
    means: FloatArray  # 2 × classes × terms
    centroids: FloatArray  # classes × terms
    overlays: tuple[Overlay, ...]

    def training_steps(self) -> StepBuilders:
        return [self._idf_step, self._tfidf_step, self._centroids_step]

    def _idf_step(self) -> Step:
        def table_row(term: int) -> list[StepCell]:
            return [
                self.preprocessor.dimension_name(term),
                self.tfidf.document_frequency_result(term),
                self.tfidf.idf_result(term),
            ]

        blocks: tuple[StepBlock, ...] = (
            message("Each row is a document, and each column counts a term."),
            *PreprocessingSteps(self.data, self.preprocessor).preprocessing_notes(),
            message(
                "A term that few of the {n} training rows have weighs more. df is how many have it.",
                n=len(self.data),
            ),
            Formula(self.tfidf.idf_result(0)),
            lazy_grid([TERM_HEADING, "df", "idf"], len(self.preprocessor), table_row),
        )
        return Step(message("Inverse document frequencies"), blocks)

    def _count_vector(self, row: int) -> Vector:
        return Vector(f"counts{row}", (), self.counts[:, row], is_data=True)

    def _document_vector(self, row: int) -> Vector:
        return self.tfidf.document_vector(f"row{row}", "d", self._count_vector(row))

    def _tfidf_step(self) -> Step:
        shown = self.data.first_copies[:MAX_FORMULAS]
        documents = [self._document_vector(row) for row in shown.tolist()]
        labels = label_distinct_rows(self.data.table, self.data.rows, len(shown))
        terms = np.flatnonzero(self.counts[:, shown].any(axis=1)).tolist() or [0]
        first_row_weights = self.tfidf.weight_vector("row0", self._count_vector(0))
        example_term = int(first_row_weights.values.argmax())

        def table_row(index: int) -> list[StepCell]:
            term = terms[index]
            weights = [document.element(term) for document in documents]
            return [self.preprocessor.dimension_name(term), *weights]

        blocks: list[StepBlock] = [
            message(
                "A term’s weight in a row is its frequency tf times its idf. In row {row}:", row=labels[0]
            ),
            Formula(first_row_weights.element(example_term)),
        ]
        if self.settings.unit_length:
            blocks += [
                message("Each row’s vector is then divided by its length."),
                Formula(vector_norm(first_row_weights)),
                Formula(documents[0].element(example_term)),
            ]
        blocks.append(lazy_grid([TERM_HEADING, *labels], len(terms), table_row))
        n_rows = len(self.data.first_copies)
        if len(shown) < n_rows:
            blocks.append(message("These are the first {n} of {rows} rows.", n=len(shown), rows=n_rows))
        return Step(message("The tf-idf table"), tuple(blocks), rows=self.data.rows[shown])

    def _centroids_step(self) -> Step:
        classes = self.data.schema.classes
        document_vector = cache(self._document_vector)

        def mean(group: int, class_index: int, term: int) -> Result:
            """Return a term's mean weight in the class's own rows or in the others, as `group` says."""
            key = f"mean{group}/{class_index}/{term}"
            symbol = (variable("m" if group == _OWN_CLASS else "r"),)
            if self.counts.size > _MAX_CELLS_WORKED_OUT:
                return Result(key, symbol, Number(float(self.means[group, class_index, term])))
            is_in_class = self.data.y == class_index
            rows = np.flatnonzero(is_in_class if group == _OWN_CLASS else ~is_in_class).tolist()
            elements = [document_vector(row).element(term) for row in rows]
            weights = Vector.from_results(f"{key}/rows", (variable("d", "i"),), elements)
            n_rows = make_unpadded_result(f"rows{group}/{class_index}", (variable("n"),), len(rows))
            return Result(key, symbol, Ratio(Reduction(weights), n_rows))

        def centroid(class_index: int, term: int) -> Result:
            beta = make_unpadded_result("beta", (variable("β"),), self.settings.beta)
            weight: Expr = Product(beta, mean(_OWN_CLASS, class_index, term))
            if self.settings.gamma:
                gamma = make_unpadded_result("gamma", (variable("γ"),), self.settings.gamma)
                negative_part = Product(gamma, mean(_OTHER_CLASSES, class_index, term))
                weight = Largest((Number(0), Difference(weight, negative_part)))
            arguments = text_run(f"{classes[class_index]}, {self.preprocessor.dimension_name(term)}")
            return Result(f"centroid{class_index}/{term}", function_call("c", arguments), weight)

        def table_row(term: int) -> list[StepCell]:
            weights = [centroid(class_index, term) for class_index in range(len(classes))]
            return [self.preprocessor.dimension_name(term), *weights]

        if self.settings.gamma:
            definition = message(
                "A centroid is β times the mean m of the class’s rows, less γ times the mean r of the rest. "
                "A negative weight becomes 0."
            )
        else:
            definition = message("A centroid is β times the mean m of the class’s rows.")
        example_term = int(self.centroids[0].argmax())
        blocks = (
            definition,
            Formula(mean(_OWN_CLASS, 0, example_term)),
            Formula(centroid(0, example_term)),
            lazy_grid([TERM_HEADING, *classes], len(self.preprocessor), table_row),
        )
        return Step(message("The centroids"), blocks, overlays=self.overlays)

    def prediction_steps(self, case: Case) -> StepBuilders:
        point = PreprocessedCase(case, self.preprocessor)
        document = self.tfidf.document_vector("case", "x", point.vector)
        return [partial(self._case_step, point, document), partial(self._prediction_step, case, document)]

    def _case_step(self, point: PreprocessedCase, document: Vector) -> Step:
        case = point.case
        # A spreadsheet lists absent terms too, since its case can be edited.
        terms = [term for term in point.shown_dimensions if case.for_spreadsheet or point.values[term]] or [0]

        def table_row(index: int) -> list[StepCell]:
            term = terms[index]
            return [
                self.preprocessor.dimension_name(term),
                point.vector.element(term),
                self.tfidf.idf_result(term),
                document.element(term),
            ]

        blocks = (
            message(
                "The case becomes a tf-idf vector, just as the training rows did. "
                "A blank or a new value counts as 0."
            ),
            *case.unless_spreadsheet(*case.missing_and_unseen_notes()),
            lazy_grid([TERM_HEADING, message("Count"), "idf", message("Weight")], len(terms), table_row),
        )
        return Step(message("The case"), blocks)

    def _prediction_step(self, case: Case, document: Vector) -> Step:
        scores = []
        for class_index, name in enumerate(self.data.schema.classes):
            centroid = Vector(f"centroid{class_index}", (variable("c", "i"),), self.centroids[class_index])
            symbol = function_call("cos", text_run(name))
            scores.append(Result(f"score{class_index}", symbol, cosine_expr(document, centroid)))
        rule = message(
            "A class’s score is the cosine of the angle between the case and its centroid. The greatest wins."
        )
        table = case.class_table(scores, (message("Cosine"), scores))
        return case.classification_step(
            [rule, *formula_blocks(scores), table], scores, overlays=self.overlays
        )
