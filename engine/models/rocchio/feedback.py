"""Relevance feedback: a query is moved towards the relevant rows, and the table is ranked anew."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray, argsort_smallest
from engine.data.row_counts import label_with_copies, mask_left_out_rows, row_counts
from engine.messages import message
from engine.models.common.cosine import cosine_expr, normalise_columns
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.settings import find_class_index
from engine.models.common.step_parts import lazy_grid, make_unpadded_result
from engine.models.rocchio.tfidf import TERM_HEADING, TfidfWeighting
from engine.working.expr import Difference, Largest, Number, Product, Result, Sum, Vector
from engine.working.notation import function_call, text_run, variable
from engine.working.overlays import RowsOverlay
from engine.working.step import Formula, Step, StepBlock, StepCell

_MAX_ROWS_LISTED = 50


@dataclass(frozen=True, eq=False)
class RelevanceFeedback:
    """Computes and explains one round of feedback. A `row` indexes the whole table, labelled or not."""

    tfidf: TfidfWeighting

    @cached_property
    def query_row(self) -> int:
        """Return the row that the settings choose, or else the first with no class, or else the last."""
        if self.tfidf.settings.query_row:
            return self.tfidf.settings.query_row - 1
        rows = np.flatnonzero(self._copies)
        unlabelled_rows = rows[self.tfidf.data.target.is_missing[rows]]
        return int(unlabelled_rows[0] if len(unlabelled_rows) else rows[-1])

    @cached_property
    def _copies(self) -> IntArray:
        """Return how many times each row of the table counts. A row with no class needs no count."""
        table = self.tfidf.data.table
        return np.where(mask_left_out_rows(table), 0, row_counts(table).clip(1))

    @cached_property
    def _ranked_copies(self) -> IntArray:
        """Return how many copies of each row are ranked, which is all but the one that is the query."""
        copies = self._copies.copy()
        copies[self.query_row] = max(copies[self.query_row] - 1, 0)
        return copies

    @cached_property
    def _documents(self) -> FloatArray:
        """Return the tf-idf vector of every row of the table, as terms × rows."""
        data = self.tfidf.data
        counts = self.tfidf.preprocessor.transform(data.schema.encode(data.table))
        return self.tfidf.transform(counts)

    def rank_rows(self, query: FloatArray) -> IntArray:
        """Return each ranked row once, by descending cosine with the tf-idf vector `query`."""
        cosines = normalise_columns(query[:, None])[:, 0] @ normalise_columns(self._documents)
        ranking = argsort_smallest(-cosines, len(cosines))
        return ranking[self._ranked_copies[ranking] > 0]

    @cached_property
    def _initial_ranking(self) -> IntArray:
        return self.rank_rows(self._documents[:, self.query_row])

    @cached_property
    def _relevant_class(self) -> int:
        name = self.tfidf.settings.relevant
        return find_class_index(self.tfidf.data, name) if name else 0

    @cached_property
    def _feedback_rows(self) -> tuple[IntArray, IntArray]:
        """Return the relevant and the non-relevant rows that move the query, in their initial ranking."""
        data = self.tfidf.data
        ranking = self._initial_ranking

        def repeat_ranked(rows: IntArray) -> IntArray:
            copies = np.minimum(np.bincount(rows, minlength=len(data.table)), self._ranked_copies)
            return ranking.repeat(copies[ranking])

        is_relevant = data.y == self._relevant_class
        relevant = repeat_ranked(data.rows[is_relevant])
        non_relevant = repeat_ranked(data.rows[~is_relevant])
        if self._is_ide_dec_hi:
            non_relevant = non_relevant[:1]
        return relevant, non_relevant

    @property
    def _is_ide_dec_hi(self) -> bool:
        return self.tfidf.settings.feedback == "ide_dec_hi"

    def _aggregate(self, rows: IntArray) -> FloatArray:
        """Return the sum of the rows' vectors for Ide dec-hi, and otherwise their mean."""
        total = self._documents[:, rows].sum(axis=1)
        return total if self._is_ide_dec_hi else total / max(len(rows), 1)

    @cached_property
    def _feedback_vectors(self) -> list[Vector]:
        """Return the query q, the aggregate r of the relevant rows, and that of the non-relevant rows, n."""
        relevant, non_relevant = self._feedback_rows
        return [
            Vector("feedback q", (variable("q"),), self._documents[:, self.query_row]),
            Vector("feedback r", (variable("r"),), self._aggregate(relevant)),
            Vector("feedback n", (variable("n"),), self._aggregate(non_relevant)),
        ]

    @cached_property
    def modified_query(self) -> Vector:
        """Return the query after feedback, α·q + β·r − γ·n, with negative weights set to 0."""
        settings = self.tfidf.settings
        alpha = make_unpadded_result("feedback α", (variable("α"),), settings.feedback_alpha)
        beta = make_unpadded_result("feedback β", (variable("β"),), settings.feedback_beta)
        gamma = make_unpadded_result("feedback γ", (variable("γ"),), settings.feedback_gamma)
        query, relevant, non_relevant = self._feedback_vectors

        def element(term: int) -> Result:
            positive_part = Sum((Product(alpha, query.element(term)), Product(beta, relevant.element(term))))
            negative_part = Product(gamma, non_relevant.element(term))
            weight = Largest((Number(0), Difference(positive_part, negative_part)))
            symbol = function_call("q′", text_run(self.tfidf.preprocessor.dimension_name(term)))
            return Result(f"moved{term}", symbol, weight)

        coefficients = np.array([settings.feedback_alpha, settings.feedback_beta, -settings.feedback_gamma])
        values = coefficients @ np.array([query.values, relevant.values, non_relevant.values])
        return Vector("moved", (variable("q′", "i"),), values.clip(0), element)

    def steps(self) -> StepBuilders:
        return [self._initial_ranking_step, self._modified_query_step, self._new_ranking_step]

    def _row_label(self, row: int) -> str:
        return self.tfidf.data.table.row_labels([row])[0]

    def _ranking_blocks(self, query: Vector, with_initial_rank: bool) -> list[StepBlock]:
        """Return the formula of the best row's cosine with `query`, and a table of the best rows."""
        data = self.tfidf.data
        ranking = self.rank_rows(query.values).tolist()
        initial_ranking = self._initial_ranking.tolist()

        def similarity(row: int) -> Result:
            document = Vector(f"document{row}", (variable("d", "i"),), self._documents[:, row])
            symbol = function_call("cos", text_run(self._row_label(row)))
            return Result(f"cosine {query.key}/{row}", symbol, cosine_expr(query, document))

        def table_row(index: int) -> list[StepCell]:
            row = ranking[index]
            target = data.table.column(data.schema.target).text(row)
            label = label_with_copies(self._row_label(row), int(self._ranked_copies[row]))
            cells: list[StepCell] = [index + 1, label, target, similarity(row)]
            if with_initial_rank:
                cells.append(initial_ranking.index(row) + 1)
            return cells

        headings: list[StepCell] = [message("Rank"), message("Row"), data.schema.target, message("Cosine")]
        if with_initial_rank:
            headings.append(message("Rank before"))
        n_shown = min(len(ranking), _MAX_ROWS_LISTED)
        blocks: list[StepBlock] = [Formula(similarity(ranking[0])), lazy_grid(headings, n_shown, table_row)]
        if n_shown < len(ranking):
            blocks.append(message("These are the first {n} of {rows} rows.", n=n_shown, rows=len(ranking)))
        return blocks

    def _initial_ranking_step(self) -> Step:
        introduction = message(
            "Row {row} is the query q. The other rows are ranked by their cosine with it.",
            row=self._row_label(self.query_row),
        )
        query = Vector("query", (variable("q", "i"),), self._documents[:, self.query_row])
        query_overlay = RowsOverlay(np.array([self.query_row]), message("The ringed row is the query."))
        return Step(
            message("Feedback: the first ranking"),
            (introduction, *self._ranking_blocks(query, with_initial_rank=False)),
            overlays=(query_overlay,),
        )

    def _modified_query_step(self) -> Step:
        class_name = self.tfidf.data.schema.classes[self._relevant_class]
        relevant, non_relevant = self._feedback_rows
        if self._is_ide_dec_hi:
            definition = message(
                "By Ide dec-hi, r is the sum of the rows of “{name}”, and n is the "
                "best-ranked row of another class: {row}.",
                name=class_name,
                row=", ".join(map(self._row_label, non_relevant.tolist())) or "–",
            )
        else:
            definition = message(
                "r is the mean of the rows of “{name}”, and n is the mean of the other classes’ rows.",
                name=class_name,
            )
        vectors = [*self._feedback_vectors, self.modified_query]
        has_weight = np.any([vector.values for vector in vectors], axis=0)
        terms = np.flatnonzero(has_weight).tolist() or [0]

        def table_row(index: int) -> list[StepCell]:
            term = terms[index]
            weights = [vector.element(term) for vector in vectors]
            return [self.tfidf.preprocessor.dimension_name(term), *weights]

        blocks = (
            definition,
            message("The query moves towards r and away from n. A negative weight becomes 0."),
            Formula(self.modified_query.element(terms[0])),
            lazy_grid([TERM_HEADING, "q", "r", "n", "q′"], len(terms), table_row),
        )
        rows = np.concatenate([relevant, non_relevant])
        return Step(message("Feedback: the query moves"), blocks, rows=rows)

    def _new_ranking_step(self) -> Step:
        introduction = message("The rows are ranked by their cosine with the moved query q′.")
        return Step(
            message("Feedback: the new ranking"),
            (introduction, *self._ranking_blocks(self.modified_query, with_initial_rank=True)),
        )
