"""Help with a blank, from a nudge to the whole sum."""

from engine.messages import Message, message
from engine.working.conditions import Relation, all_of
from engine.working.expr import Count, Number, Over, Sum, parts_of
from engine.working.notation import Run
from engine.working.question import Blank, Choice, Figure
from engine.working.writing import Equation, equation, in_numbers, in_symbols, value_text

Hint = Message | Equation
_UNKNOWN = ("=", (Run("?"),))


def hints_for(blank: Blank, decimals: int) -> list[Hint]:
    if isinstance(blank, Choice):
        return [blank.hint]
    result, expr = blank.result, blank.result.expr
    if isinstance(expr, Count):
        tests = [test for test in expr.conditions if test.relation is not Relation.KNOWN] or expr.conditions
        return [message("Count the rows where {conditions}.", conditions=all_of(tests))]
    hints: list[Hint] = [blank.hint] if blank.hint else []
    has_a_general_term = any(isinstance(part, Sum) and part.general for part in parts_of(expr))
    if blank.with_symbols or has_a_general_term:
        hints.append(Equation(result.symbol, (("=", in_symbols(expr)), _UNKNOWN)))
    if _is_a_sum_to_show(blank):
        numbers = in_numbers(expr, lambda part: value_text(part, decimals))
        hints.append(Equation(result.symbol, (("=", numbers), _UNKNOWN)))
    return hints or [message("Look at the table, and at the steps before this one.")]


def solution_of(blank: Blank, decimals: int) -> Hint:
    if isinstance(blank, Choice):
        return message("The answer is: {answer}.", answer=blank.options[blank.right[0]])
    if _is_a_sum_to_show(blank):
        return equation(blank.result, decimals, with_symbols=False)
    return message("The answer is: {answer}.", answer=value_text(blank.result, decimals))


def _is_a_sum_to_show(figure: Figure) -> bool:
    """A count or a given has none, and that of a vote runs over every row."""
    expr = figure.result.expr
    return not (isinstance(expr, Number | Count) or (isinstance(expr, Over) and figure.result.is_count))
