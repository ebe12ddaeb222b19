"""One student's way through an exercise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from engine.classroom.exercise import name_equals_value
from engine.classroom.grading import Grade, Grading, grade_choice, grade_number
from engine.classroom.hints import Hint, build_hints, build_solution
from engine.messages import ItemList, Message, message
from engine.working.equations import find_visible_results, value_text
from engine.working.expr import Result
from engine.working.question import Blank, ChoiceBlank, NumberBlank, Question
from engine.working.render.text import line_text

_MOST_REMINDERS = 24


class BlankOutcome(Enum):
    UNAIDED = auto()  # at the first try
    HELPED = auto()  # after a hint or a wrong try
    REVEALED = auto()
    SKIPPED = auto()
    GIVEN = auto()  # a count that the student was not asked for


@dataclass(eq=False)
class Practice:
    questions: Sequence[Question]
    decimals: int
    outcomes: dict[Blank, BlankOutcome] = field(default_factory=dict)  # of the blanks that are settled
    mistakes: Counter[str] = field(default_factory=Counter)
    question_index: int = 0  # the question on show; past the last one comes the score
    drafts: dict[Blank, str] = field(default_factory=dict)  # what was last typed into each blank
    _hints_taken: Counter[Blank] = field(default_factory=Counter)
    _missed: set[Blank] = field(default_factory=set)

    def restart(self) -> None:
        self.question_index = 0
        for record in (self.outcomes, self.mistakes, self.drafts, self._hints_taken, self._missed):
            record.clear()

    def open_blanks(self, question: Question) -> list[Blank]:
        return [blank for blank in question.blanks if blank not in self.outcomes]

    def reminders(self, question: Question) -> list[Message]:
        """The earlier answers that a question needs, under the titles of their own questions."""
        keys = {each.key for each in question.prerequisites}
        for figure in _figures(question):
            keys.update(each.key for each in find_visible_results(figure))
        said = []
        for earlier in self.questions[: self.questions.index(question)]:
            values = [
                name_equals_value(line_text(each.symbol), value_text(each, self.decimals))
                for each in _figures(earlier)
                if each.key in keys
            ]
            if values:
                said.append(
                    message("{step} → {values}", step=earlier.title, values=ItemList(values, _MOST_REMINDERS))
                )
        return said

    def submit_number(self, figure: NumberBlank, text: str) -> Grading:
        return self._record(figure, grade_number(figure.result, text))

    def submit_choice(self, choice: ChoiceBlank, option: int) -> Grading:
        return self._record(choice, grade_choice(choice, option))

    def take_hint(self, blank: Blank) -> list[Hint]:
        """Those given before, and one more."""
        self._hints_taken[blank] += 1
        return build_hints(blank, self.decimals)[: self._hints_taken[blank]]

    def reveal(self, blank: Blank) -> Hint:
        self.outcomes.setdefault(blank, BlankOutcome.REVEALED)
        return build_solution(blank, self.decimals)

    def give_counts(self, question: Question) -> None:
        self.outcomes |= {
            blank: BlankOutcome.GIVEN for blank in self.open_blanks(question) if blank.is_trivial
        }

    def skip(self, question: Question) -> None:
        self.outcomes |= dict.fromkeys(self.open_blanks(question), BlankOutcome.SKIPPED)

    def count_left_wrong(self) -> int:
        """Return how many blanks were tried in vain, and then skipped or left."""
        return sum(blank in self._missed for blank in self._unanswered())

    def count_not_tried(self) -> int:
        """Return how many blanks were skipped or never reached."""
        return sum(blank not in self._missed for blank in self._unanswered())

    def outcome_counts(self) -> Counter[BlankOutcome]:
        """Return how many blanks were answered alone, answered with help, or revealed."""
        return Counter(
            each for each in self.outcomes.values() if each not in (BlankOutcome.GIVEN, BlankOutcome.SKIPPED)
        )

    def score(self) -> float:
        """Return the share of the whole exercise that is right. An answer that needed help counts half."""
        tally = self.outcome_counts()
        return (tally[BlankOutcome.UNAIDED] + tally[BlankOutcome.HELPED] / 2) / max(self.blank_count(), 1)

    def blank_count(self) -> int:
        """Return how many blanks the exercise has, without the counts that were given."""
        return self.outcome_counts().total() + len(self._unanswered())

    def _unanswered(self) -> list[Blank]:
        blanks = (blank for question in self.questions for blank in question.blanks)
        return [
            blank
            for blank in blanks
            if self.outcomes.get(blank, BlankOutcome.SKIPPED) is BlankOutcome.SKIPPED
        ]

    def _record(self, blank: Blank, mark: Grading) -> Grading:
        if mark.grade is Grade.RIGHT:
            had_help = blank in self._missed or blank in self._hints_taken
            self.outcomes[blank] = BlankOutcome.HELPED if had_help else BlankOutcome.UNAIDED
        elif mark.grade is Grade.WRONG:
            self._missed.add(blank)
            if mark.is_common_mistake:
                self.mistakes[mark.feedback.text()] += 1
        return mark


def _figures(question: Question) -> list[Result]:
    return [blank.result for blank in question.blanks if isinstance(blank, NumberBlank)]
