"""What a step should give when it is worked from a student's own earlier figures, right or wrong."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.classroom.grading import Tolerance
from engine.working.expr import Expr, Number, Result, SquaredDistances, Vector
from engine.working.question import ChoiceBlank, FillInTable, NumberBlank, Question

# A formula may have no value for a student's figures. A negative count, for one, has no entropy.
UNDEFINED_ERRORS = (ArithmeticError, ValueError, IndexError)
_MAX_VECTOR_LENGTH = 50
_MIN_REPEATS = 3  # so many equal wrong figures, with no other, only fill the blanks
# The key of the score by which a feature competes for the root. Its number is the feature's index.
_ROOT_SCORE_KEY = re.compile(r"node0/input(\d+)/option\d+/(?:gain|net_gain|ratio)")


def are_made_up(written: Iterable[tuple[Result, float]]) -> bool:
    """Return whether a step's figures, each given with its true result, were not taken from the table.

    That is so if they are all one number, or if most counts are wrong and not merely by one row.
    """
    pairs = list(written)
    wrong = [value for result, value in pairs if not Tolerance.for_result(result).accepts(value)]
    if len(wrong) >= _MIN_REPEATS and len({value for _result, value in pairs}) == 1:
        return True
    errors = [abs(value - result.value) for result, value in pairs if result.is_count]
    return 2 * sum(map(bool, errors)) > len(errors) and max(errors) > 1


@dataclass(eq=False)
class OwnFigures:
    """The figures that a student has written so far, by the keys of their results."""

    values: dict[str, float] = field(default_factory=dict)
    incorrect_keys: set[str] = field(default_factory=set)
    unexplained_keys: set[str] = field(default_factory=set)  # wrong, and by no slip that can be told
    is_step_made_up: bool = False  # of the step that is being marked
    asked_count: int = 0
    _root_scores: dict[int, Result] = field(default_factory=dict)

    def record(self, result: Result, value: float, is_correct: bool) -> None:
        self.values[result.key] = value
        if not is_correct:
            self.incorrect_keys.add(result.key)

    @property
    def are_mostly_worked(self) -> bool:
        """Whether at least half of the figures asked for so far are right, or wrong by a recognised slip."""
        return 2 * len(self.values.keys() - self.unexplained_keys) >= self.asked_count

    def shows_working(self, result: Result, value: float) -> bool:
        """Return whether it takes real work to get this value of the result from the student's figures."""
        if self.is_step_made_up or not value:
            return False
        used: set[str] = set()
        self._substitute(result.expr, self.values, used)
        return len(used & self.unexplained_keys) <= max(1, len(used) / 2)

    def note_question(self, question: Question) -> None:
        """Remember the score of each feature that the question tries at the root."""
        # Of a table of thresholds or subsets, only the best one's row counts.
        best_row = question.choice.correct_options[0] if question.choice else None
        for part in question.parts:
            cell: object = part
            if isinstance(part, FillInTable) and best_row is not None and best_row < len(part.rows):
                cell = part.rows[best_row][-1]
            if isinstance(cell, NumberBlank) and (match := _ROOT_SCORE_KEY.fullmatch(cell.result.key)):
                self._root_scores[int(match[1])] = cell.result

    def rework(self, result: Result) -> list[Result]:
        """Return the result as worked from the student's figures, or nothing if it uses none of them.

        A right figure may have been carried on as it was written or unrounded, so there are two versions.
        """
        used: set[str] = set()
        as_written = self._substitute(result.expr, self.values, used)
        if not any(self.values[key] for key in used):  # a sheet of zeros is consistent, and shows no working
            return []
        incorrect = {key: self.values[key] for key in self.incorrect_keys}
        unrounded = self._substitute(result.expr, incorrect, set())
        return [replace(result, expr=unrounded), replace(result, expr=as_written)]

    def follows(self, result: Result, reworked: Sequence[Result], answer: float) -> bool:
        """Return whether the answer is one of the reworked results, with the usual room for rounding."""
        usual = Tolerance.for_result(result)
        for version in reworked:
            if not np.isfinite(version.value):
                continue
            own = Tolerance.for_result(replace(version, expr=Number(version.value)))
            scale = min(1, abs(version.value / result.value)) if result.value else 0
            coarse = max(own.coarse_margin, scale * usual.coarse_margin)
            fine = max(own.fine_margin, scale * usual.fine_margin)
            if replace(own, coarse_margin=coarse, fine_margin=fine).accepts(answer):
                return True
        return False

    def best_options(self, question: Question, choice: ChoiceBlank) -> list[int]:
        """Return the options that the student's own figures lead to, or none if they single out nothing."""
        scores = self._option_scores(question, choice) if self.are_mostly_worked else {}
        correct = choice.correct_options[0]
        if correct not in scores or not any(score.key in self.values for score in scores.values()):
            return []
        own = {option: self._own_value(score) for option, score in scores.items()}
        if len(set(own.values())) < 2:
            is_worked = (
                all(score.key in self.values for score in scores.values()) and not self.is_step_made_up
            )
            return [choice.option_on_draw] if is_worked and choice.option_on_draw is not None else []
        # The place of the right option among the true scores says whether the least, the greatest or the
        # nth is asked for.
        place = sorted(scores, key=lambda option: (scores[option].value, option)).index(correct)
        if not question.prerequisites and scores[correct].value >= max(
            score.value for score in scores.values()
        ):
            place = len(scores) - 1
        wanted = sorted(own.values())[place]
        return [option for option, value in own.items() if value == wanted]

    def _option_scores(self, question: Question, choice: ChoiceBlank) -> dict[int, Result]:
        """Return the figure by which each option of the choice is ranked, if there are such figures."""
        is_in_table = not any(part is choice for part in question.parts)
        if is_in_table:  # the nearest rows, in order
            distances = question.prerequisites
            return dict(enumerate(distances)) if len(distances) == len(choice.options) else {}
        if question.step.final_prediction:
            return dict(enumerate(question.step.final_prediction.scores))
        for part in question.parts:
            if not isinstance(part, FillInTable):
                continue
            last_cells: dict[int, object] = {}
            for index, row in enumerate(part.rows):
                name = row[0]
                if isinstance(name, ChoiceBlank):  # a feature at a node below the root
                    last_cells[name.correct_options[0]] = row[-1]
                elif len(choice.options) - len(part.rows) in (0, 1):  # raising a branch may have no row
                    last_cells[index] = row[-1]
            if last_cells:
                cells = last_cells.items()
                return {
                    key: cell.result
                    for key, cell in cells
                    if isinstance(cell, NumberBlank) and not cell.is_spare
                }
        # By description length, the bits as a split stand for keeping it, and those as a leaf for cutting.
        results = [part.result for part in question.parts if isinstance(part, NumberBlank)]
        if [result.key.rpartition("/")[2] for result in results] == ["leaf", "split"]:
            return dict(enumerate(reversed(results)))
        return self._root_scores if question.stage == 0 and len(question.blanks) == 1 else {}

    def _own_value(self, result: Result) -> float:
        own: Result = self._substitute(result, self.values, set())
        return own.value

    def _substitute(self, part: Any, values: dict[str, float], used: set[str]) -> Any:
        """Return a formula, or a field of one, with the values in place. Their keys are added to `used`."""
        if isinstance(part, tuple):
            return tuple(self._substitute(item, values, used) for item in part)
        if isinstance(part, Result):
            if part.key not in values:
                return replace(part, expr=self._substitute(part.expr, values, used))
            used.add(part.key)
            return replace(part, expr=Number(values[part.key]))
        if isinstance(part, Vector):
            if part.build_element is None or len(part.values) > _MAX_VECTOR_LENGTH:
                return part
            elements = [
                self._substitute(part.element(index), values, used) for index in range(len(part.values))
            ]
            return Vector.from_results(part.key, part.symbol, elements)
        if isinstance(part, SquaredDistances) and part.values:
            centre = self._substitute(part.centre, values, used)
            squares = np.square(np.array(part.values) - centre.value)
            return replace(part, centre=centre, value=float(squares.sum()))
        if not isinstance(part, Expr):
            return part
        return replace(
            part, **{name: self._substitute(child, values, used) for name, child in vars(part).items()}
        )
