"""One student's way through an exercise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from engine.classroom.exercise import equality
from engine.classroom.hints import Hint, hints_for, solution_of
from engine.classroom.marking import Grade, Mark, mark_choice, mark_figure
from engine.messages import Listing, Message, message
from engine.working.as_text import line_text
from engine.working.expr import Result
from engine.working.question import Blank, Choice, Figure, Question
from engine.working.writing import results_in, value_text

_MOST_REMINDERS = 24


class Outcome(Enum):
    ALONE = auto()  # at the first try
    HELPED = auto()  # after a hint or a wrong try
    REVEALED = auto()
    SKIPPED = auto()
    GIVEN = auto()  # a count that the student was not asked for


@dataclass(eq=False)
class Practice:
    questions: Sequence[Question]
    decimals: int
    outcomes: dict[Blank, Outcome] = field(default_factory=dict)  # of the blanks that are settled
    slips: Counter[str] = field(default_factory=Counter)
    position: int = 0  # the question on show; past the last one comes the score
    drafts: dict[Blank, str] = field(default_factory=dict)  # what was last typed into each blank
    _hints_taken: Counter[Blank] = field(default_factory=Counter)
    _missed: set[Blank] = field(default_factory=set)

    def start_again(self) -> None:
        self.position = 0
        for record in (self.outcomes, self.slips, self.drafts, self._hints_taken, self._missed):
            record.clear()

    def open_blanks(self, question: Question) -> list[Blank]:
        return [blank for blank in question.blanks if blank not in self.outcomes]

    def reminders(self, question: Question) -> list[Message]:
        """The earlier answers that a question needs, under the titles of their own questions."""
        keys = {each.key for each in question.builds_on}
        for figure in _figures(question):
            keys.update(each.key for each in results_in(figure))
        said = []
        for earlier in self.questions[: self.questions.index(question)]:
            values = [
                equality(line_text(each.symbol), value_text(each, self.decimals))
                for each in _figures(earlier)
                if each.key in keys
            ]
            if values:
                said.append(
                    message("{step} → {values}", step=earlier.title, values=Listing(values, _MOST_REMINDERS))
                )
        return said

    def type_in(self, figure: Figure, text: str) -> Mark:
        return self._record(figure, mark_figure(figure.result, text))

    def pick(self, choice: Choice, option: int) -> Mark:
        return self._record(choice, mark_choice(choice, option))

    def hint(self, blank: Blank) -> list[Hint]:
        """Those given before, and one more."""
        self._hints_taken[blank] += 1
        return hints_for(blank, self.decimals)[: self._hints_taken[blank]]

    def reveal(self, blank: Blank) -> Hint:
        self.outcomes.setdefault(blank, Outcome.REVEALED)
        return solution_of(blank, self.decimals)

    def give_counts(self, question: Question) -> None:
        self.outcomes |= {blank: Outcome.GIVEN for blank in self.open_blanks(question) if blank.is_minor}

    def skip(self, question: Question) -> None:
        self.outcomes |= dict.fromkeys(self.open_blanks(question), Outcome.SKIPPED)

    def left_wrong(self) -> int:
        """Return how many blanks were tried in vain, and then skipped or left."""
        return sum(blank in self._missed for blank in self._unanswered())

    def not_tried(self) -> int:
        """Return how many blanks were skipped or never reached."""
        return sum(blank not in self._missed for blank in self._unanswered())

    def tally(self) -> Counter[Outcome]:
        """Return how many blanks were answered alone, answered with help, or revealed."""
        return Counter(
            each for each in self.outcomes.values() if each not in (Outcome.GIVEN, Outcome.SKIPPED)
        )

    def score(self) -> float:
        """Return the share of the whole exercise that is right. An answer that needed help counts half."""
        tally = self.tally()
        return (tally[Outcome.ALONE] + tally[Outcome.HELPED] / 2) / max(self.blank_count(), 1)

    def blank_count(self) -> int:
        """Return how many blanks the exercise has, without the counts that were given."""
        return self.tally().total() + len(self._unanswered())

    def _unanswered(self) -> list[Blank]:
        blanks = (blank for question in self.questions for blank in question.blanks)
        return [blank for blank in blanks if self.outcomes.get(blank, Outcome.SKIPPED) is Outcome.SKIPPED]

    def _record(self, blank: Blank, mark: Mark) -> Mark:
        if mark.grade is Grade.RIGHT:
            had_help = blank in self._missed or blank in self._hints_taken
            self.outcomes[blank] = Outcome.HELPED if had_help else Outcome.ALONE
        elif mark.grade is Grade.WRONG:
            self._missed.add(blank)
            if mark.is_a_slip:
                self.slips[mark.said.text()] += 1
        return mark


def _figures(question: Question) -> list[Result]:
    return [blank.result for blank in question.blanks if isinstance(blank, Figure)]
