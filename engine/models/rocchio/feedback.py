"""Relevance feedback: a query is moved towards the relevant rows, and the table is ranked anew."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray, argsort_smallest
from engine.messages import message
from engine.models.common.cosine import cosine_expr, normalise_columns
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.settings import find_class_index
from engine.models.common.step_parts import lazy_grid, make_unpadded_result
from engine.models.rocchio.tfidf import TfidfWeighting
from engine.working.expr import Difference, Largest, Number, Product, Result, Sum, Vector
from engine.working.notation import TextRun, function_call, text_run, variable
from engine.working.overlays import RowsOverlay
from engine.working.step import Formula, Step, StepBlock, StepCell

TERM_HEADING = message("Term")
_MOST_ROWS_RANKED = 50


@dataclass(frozen=True, eq=False)
class RelevanceFeedback:
    tfidf: TfidfWeighting

    @cached_property
    def query_row(self) -> int:
        data = self.tfidf.data
        unanswered = np.flatnonzero(data.table.column(data.schema.target).is_missing)
        chosen = self.tfidf.settings.query_row
        return chosen - 1 if chosen else int(unanswered[0]) if len(unanswered) else len(data.table) - 1

    @cached_property
    def _vectors(self) -> FloatArray:
        """Of every row of the table."""
        data = self.tfidf.data
        return self.tfidf.transform(self.tfidf.preprocessor.transform(data.schema.encode(data.table)))

    def rank_rows(self, query: FloatArray) -> IntArray:
        cosines = normalise_columns(query[:, None])[:, 0] @ normalise_columns(self._vectors)
        order = argsort_smallest(-cosines, len(cosines))
        return order[order != self.query_row]

    @cached_property
    def _first_ranking(self) -> IntArray:
        return self.rank_rows(self._vectors[:, self.query_row])

    @cached_property
    def _relevant_class(self) -> int:
        name = self.tfidf.settings.relevant
        return find_class_index(self.tfidf.data, name) if name else 0

    @cached_property
    def _judged(self) -> tuple[IntArray, IntArray]:
        """The relevant rows and those that count against the query, each as first ranked."""
        data, order = self.tfidf.data, self._first_ranking
        relevant, others = (
            order[np.isin(order, data.rows[(data.y == self._relevant_class) == wanted])]
            for wanted in (True, False)
        )
        return relevant, others[:1] if self._is_ide else others

    @property
    def _is_ide(self) -> bool:
        return self.tfidf.settings.feedback == "ide_dec_hi"

    @cached_property
    def _parts(self) -> list[Vector]:
        sums = (
            self._vectors[:, rows].sum(axis=1) / (1 if self._is_ide else max(len(rows), 1))
            for rows in self._judged
        )
        named = zip("qrn", (self._vectors[:, self.query_row], *sums), strict=True)
        return [Vector(f"feedback {letter}", (variable(letter),), values) for letter, values in named]

    @cached_property
    def modified_query(self) -> Vector:
        settings = self.tfidf.settings
        sizes = (settings.feedback_alpha, settings.feedback_beta, settings.feedback_gamma)
        weights = [
            make_unpadded_result(f"feedback {letter}", (variable(letter),), size)
            for letter, size in zip("αβγ", sizes, strict=True)
        ]

        def element(term: int) -> Result:
            own, towards, away = (
                Product(weight, part.element(term)) for weight, part in zip(weights, self._parts, strict=True)
            )
            symbol = function_call("q′", text_run(self.tfidf.preprocessor.dimension_name(term)))
            return Result(f"moved{term}", symbol, Largest((Number(0), Difference(Sum((own, towards)), away))))

        values = np.array([sizes[0], sizes[1], -sizes[2]]) @ np.array([part.values for part in self._parts])
        return Vector("moved", (variable("q′", "i"),), values.clip(0), element)

    def steps(self) -> StepBuilders:
        return [self._first_step, self._moving_step, self._last_step]

    def _label(self, row: int) -> str:
        return self.tfidf.data.table.row_labels([row])[0]

    def _ranking_blocks(self, query: Vector, is_new: bool) -> list[StepBlock]:
        data, order = self.tfidf.data, self.rank_rows(query.values).tolist()
        before = self._first_ranking.tolist()

        def similarity(row: int) -> Result:
            vector = Vector(f"document{row}", (variable("d", "i"),), self._vectors[:, row])
            return Result(
                f"cosine {query.key}/{row}",
                (TextRun("cos"), *function_call("q", text_run(self._label(row)))[1:]),
                cosine_expr(query, vector),
            )

        def line(at: int) -> list[StepCell]:
            row = order[at]
            answer = data.table.column(data.schema.target).text(row)
            return [at + 1, self._label(row), answer, similarity(row), *[before.index(row) + 1] * is_new]

        headings: list[StepCell] = [
            message("Rank"),
            message("Row"),
            data.schema.target,
            message("Cosine"),
            *[message("Rank before")] * is_new,
        ]
        cut = message("These are the first {n} of {rows} rows.", n=_MOST_ROWS_RANKED, rows=len(order))
        grid = lazy_grid(headings, min(len(order), _MOST_ROWS_RANKED), line)
        return [Formula(similarity(order[0])), grid, *[cut] * (len(order) > _MOST_ROWS_RANKED)]

    def _first_step(self) -> Step:
        said = message(
            "Row {row} is the query q. The other rows are ranked by their cosine with it.",
            row=self._label(self.query_row),
        )
        query = Vector("query", (variable("q", "i"),), self._vectors[:, self.query_row])
        ring = RowsOverlay(np.array([self.query_row]), message("The ringed row is the query."))
        return Step(
            message("Feedback: the first ranking"),
            (said, *self._ranking_blocks(query, is_new=False)),
            overlays=(ring,),
        )

    def _moving_step(self) -> Step:
        name, (relevant, others) = self.tfidf.data.schema.classes[self._relevant_class], self._judged
        how = (
            message(
                "By Ide dec-hi, r is the sum of the rows of “{name}”, and n is the "
                "best-ranked row of another class: {row}.",
                name=name,
                row=", ".join(map(self._label, others.tolist())) or "–",
            )
            if self._is_ide
            else message(
                "r is the mean of the rows of “{name}”, and n is the mean of the other classes’ rows.",
                name=name,
            )
        )
        vectors = [*self._parts, self.modified_query]
        terms = np.flatnonzero(np.any([vector.values for vector in vectors], axis=0)).tolist() or [0]
        grid = lazy_grid(
            [TERM_HEADING, "q", "r", "n", "q′"],
            len(terms),
            lambda at: [
                self.tfidf.preprocessor.dimension_name(terms[at]),
                *(vector.element(terms[at]) for vector in vectors),
            ],
        )
        blocks = (
            how,
            message("The query moves towards r and away from n. A negative weight becomes 0."),
            Formula(self.modified_query.element(terms[0])),
            grid,
        )
        return Step(message("Feedback: the query moves"), blocks, rows=np.concatenate([relevant, others]))

    def _last_step(self) -> Step:
        said = message("The rows are ranked by their cosine with the moved query q′.")
        return Step(
            message("Feedback: the new ranking"),
            (said, *self._ranking_blocks(self.modified_query, is_new=True)),
        )
