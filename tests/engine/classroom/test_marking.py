import math

import pytest

import engine
from engine.classroom.arithmetic import parse_answer
from engine.classroom.exercise import build_exercises
from engine.classroom.grading import Grade, grade_number
from engine.classroom.print_document import answer_text
from engine.preparation.new_rows import build_case_table
from engine.working.question import NumberBlank
from engine.working.render.text import line_text
from tests.support.tables import example


def figures(model, case=None):
    """By symbol; of those with the same symbol, the first."""
    exercise = build_exercises(model, case and build_case_table(model.data.table, case))[0]
    blanks = [blank for question in exercise.questions(on_paper=False) for blank in question.blanks]
    return {line_text(b.result.symbol): b.result for b in reversed(blanks) if isinstance(b, NumberBlank)}


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("0.94", 0.94),
        (" 0,94 ", 0.94),
        (".5", 0.5),
        ("0. 087", 0.087),
        ("０ 。 ５", 0.5),
        ("5/14", 5 / 14),
        ("=5 / 14", 5 / 14),
        ("５／１４", 5 / 14),
        ("−0.25", -0.25),
        ("94%", 0.94),
        ("√2", math.sqrt(2)),
        ("sqrt(2)/2", math.sqrt(2) / 2),
        ("6.9E-5", 6.9e-5),
        ("6.858×10⁻⁵", 6.858e-5),
        ("0.529+0.442", 0.971),
        ("1 − (5/14)² − (9/14)²", 90 / 196),
        ("-2^2", -4),
        ("−3/5·log₂(3/5) − 2/5 log2(2/5)", 0.970951),
        ("=-0.5*LOG(0.5,2)", 0.5),
        ("（5÷14）×0.971×2", 0.693571),
        ("2(1+3)", 8),
        ("≈0.985", 0.985),
        ("0.651 bits", 0.651),
        ("5/14*0.971+9/14*0.5=0.66", 0.66),
        ("H(S) = 1/2 ≈ 0.5 bit.", 0.5),
        ("约０．９４比特。", 0.94),
        ("约等于 0.94", 0.94),
        ("5个", 5),
        ("0.5 or 0.6", None),
        (">=0.5", None),
        ("ln 2", math.log(2)),
        ("log₂8", 3),
        ("e^(-1/2)/√(2π)", 0.241971),
        *(
            (text, None)
            for text in ("", "yes", "1/0", "1e999", "nan", "1..2", "1+", "9^9^9^9", "B7", "ln(0)")
        ),
    ],
)
def test_a_number_may_be_typed_as_people_write_it(text, number):
    assert parse_answer(text) == (None if number is None else pytest.approx(number, rel=1e-5))


@pytest.mark.parametrize(
    ("symbol", "right", "unclear", "wrong"),
    [
        ("H(S)", ["0.94", "0.940", "0.9403"], ["0.9"], ["0.95", "0.93", "0.944", "1"]),
        # Quinlan prints 0.246, from the rounded 0.940 − 0.694.
        ("Gain(outlook)", ["0.247", "0.246", "0.25"], ["0.2"], ["0.243", "0.23", "0.27"]),
        ("Gain(temperature)", ["0.029", "0.03"], [], ["0", "0.02", "0.032"]),
        ("|S|", ["14", "14.0"], ["fourteen"], ["13", "14.01"]),
    ],
)
def test_rounding_is_allowed_for_and_no_more(symbol, right, unclear, wrong):
    result = figures(engine.train(example("weather"), "id3"))[symbol]
    for grade, texts in ((Grade.RIGHT, right), (Grade.UNCLEAR, unclear), (Grade.WRONG, wrong)):
        assert {text: grade_number(result, text).grade for text in texts} == dict.fromkeys(texts, grade)


def test_no_slip_is_named_for_a_zero():
    for result in figures(engine.train(example("watermelon.zh"), "id3")).values():
        assert not grade_number(result, "0").is_common_mistake


SUNNY = {"outlook": "sunny", "temperature": "cool", "humidity": "high", "wind": "strong"}


@pytest.mark.parametrize(
    ("method", "settings", "symbol", "typed", "named"),
    [
        ("id3", {}, "Gain(outlook)", 0.2467 * math.log(2), "with ln"),
        ("id3", {}, "H(S)", 0.9403 * math.log10(2), "base 10"),
        ("id3", {}, "H(S)", -0.94, "sign"),
        ("id3", {}, "H(S | outlook)", 2 * 0.971 / 3, "not weighted"),
        ("id3", {"log_base": "e"}, "H(S)", 0.94, "uses ln"),
        ("naive-bayes", {}, "P(no, x)", 3 / 5 * 1 / 5 * 4 / 5 * 3 / 5, "the prior"),
        ("naive-bayes", {"alpha": 1}, "P(outlook = sunny | no)", 3 / 5, "without smoothing"),
    ],
)
def test_a_slip_is_named_even_from_further_up_the_sum(method, settings, symbol, typed, named):
    result = figures(engine.train(example("weather"), method, settings=settings), SUNNY)[symbol]
    mark = grade_number(result, f"{typed:.3f}")
    assert mark.grade is Grade.WRONG
    assert named in str(mark.feedback)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("c45", {}),
        ("cart", {"pruning": "cost_complexity", "cost": "gini"}),
        ("cart", {"pruning": "reduced_error"}),
        ("cart", {"pruning": "pre"}),
        ("id3", {"pruning": "mdl"}),
        ("naive-bayes", {}),
        ("knn", {"weights": "distance", "metric": "cosine"}),
        ("radius-neighbours", {}),
        ("nearest-mean", {"metric": "pooled"}),
        ("subclass-means", {}),
    ],
)
def test_every_answer_of_a_key_is_marked_right(method, settings):
    for exercise in build_exercises(engine.train(example("watermelon.zh"), method, settings=settings)):
        blanks = [blank for question in exercise.questions(on_paper=True) for blank in question.blanks]
        marks = {
            grade_number(b.result, answer_text(b, 3)).grade for b in blanks if isinstance(b, NumberBlank)
        }
        assert marks == {Grade.RIGHT}
