"""Hints for a blank, from a nudge to the worked solution."""

from engine.messages import Message, message
from engine.working.conditions import Relation, describe_conditions
from engine.working.equations import Equation, build_equation, numeric_form, symbolic_form, value_text
from engine.working.expr import Count, Number, Reduction, Sum, walk_expr
from engine.working.notation import TextRun
from engine.working.question import Blank, ChoiceBlank, NumberBlank

Hint = Message | Equation
_UNKNOWN = ("=", (TextRun("?"),))


def build_hints(blank: Blank, decimals: int) -> list[Hint]:
    """Return one or more hints for the blank, each of which tells more than the one before."""
    if isinstance(blank, ChoiceBlank):
        return [blank.hint]
    result = blank.result
    expr = result.expr
    if isinstance(expr, Count):
        informative = [
            condition for condition in expr.conditions if condition.relation is not Relation.NOT_MISSING
        ]
        conditions = describe_conditions(informative or expr.conditions)
        return [message("Count the rows where {conditions}.", conditions=conditions)]
    hints: list[Hint] = [blank.hint] if blank.hint else []
    has_general_term = any(isinstance(part, Sum) and part.general_term for part in walk_expr(expr))
    if blank.with_symbols or has_general_term:
        hints.append(Equation(result.symbol, (("=", symbolic_form(expr)), _UNKNOWN)))
    if _has_calculation(blank):
        numbers = numeric_form(expr, lambda part: value_text(part, decimals))
        hints.append(Equation(result.symbol, (("=", numbers), _UNKNOWN)))
    return hints or [message("Look at the table, and at the steps before this one.")]


def build_solution(blank: Blank, decimals: int) -> Hint:
    """Return the blank's answer, with its calculation if it has one to show."""
    if isinstance(blank, ChoiceBlank):
        return message("The answer is: {answer}.", answer=blank.options[blank.correct_options[0]])
    if _has_calculation(blank):
        return build_equation(blank.result, decimals, with_symbols=False)
    return message("The answer is: {answer}.", answer=value_text(blank.result, decimals))


def _has_calculation(blank: NumberBlank) -> bool:
    """Return whether the blank has a calculation that is worth showing.

    A count or a given number has none, and that of a vote would run over every row.
    """
    expr = blank.result.expr
    is_vote = isinstance(expr, Reduction) and blank.result.is_count
    return not (isinstance(expr, Number | Count) or is_vote)
