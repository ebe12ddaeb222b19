"""Help with a blank, from a nudge to the whole sum."""

from engine.messages import Message, message
from engine.working.conditions import Relation, describe_conditions
from engine.working.equations import Equation, build_equation, numeric_form, symbolic_form, value_text
from engine.working.expr import Count, Number, Reduction, Sum, walk_expr
from engine.working.notation import TextRun
from engine.working.question import Blank, ChoiceBlank, NumberBlank

Hint = Message | Equation
_UNKNOWN = ("=", (TextRun("?"),))


def build_hints(blank: Blank, decimals: int) -> list[Hint]:
    if isinstance(blank, ChoiceBlank):
        return [blank.hint]
    result, expr = blank.result, blank.result.expr
    if isinstance(expr, Count):
        tests = [
            test for test in expr.conditions if test.relation is not Relation.NOT_MISSING
        ] or expr.conditions
        return [message("Count the rows where {conditions}.", conditions=describe_conditions(tests))]
    hints: list[Hint] = [blank.hint] if blank.hint else []
    has_a_general_term = any(isinstance(part, Sum) and part.general_term for part in walk_expr(expr))
    if blank.with_symbols or has_a_general_term:
        hints.append(Equation(result.symbol, (("=", symbolic_form(expr)), _UNKNOWN)))
    if _is_a_sum_to_show(blank):
        numbers = numeric_form(expr, lambda part: value_text(part, decimals))
        hints.append(Equation(result.symbol, (("=", numbers), _UNKNOWN)))
    return hints or [message("Look at the table, and at the steps before this one.")]


def build_solution(blank: Blank, decimals: int) -> Hint:
    if isinstance(blank, ChoiceBlank):
        return message("The answer is: {answer}.", answer=blank.options[blank.correct_options[0]])
    if _is_a_sum_to_show(blank):
        return build_equation(blank.result, decimals, with_symbols=False)
    return message("The answer is: {answer}.", answer=value_text(blank.result, decimals))


def _is_a_sum_to_show(figure: NumberBlank) -> bool:
    """A count or a given has none, and that of a vote runs over every row."""
    expr = figure.result.expr
    return not (isinstance(expr, Number | Count) or (isinstance(expr, Reduction) and figure.result.is_count))
