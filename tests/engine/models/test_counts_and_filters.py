"""A table with counts or a filter gives what the same rows give when they are written out."""

from functools import cache

import numpy as np
import pytest

import engine
from engine.classroom.exercise import build_exercises
from engine.classroom.handout import build_handout
from engine.classroom.variants import generate_variants
from engine.data.edits import set_cell_texts
from engine.evaluation.folds import Folds
from engine.evaluation.model_selection import compute_learning_curve, compute_validation_curve
from engine.evaluation.scheme import ValidationScheme
from engine.evaluation.scores.catalogue import applicable_scores
from engine.models.registry import METHODS
from engine.preparation.bands import Bands
from engine.preparation.editing import add_step
from engine.preparation.formula_steps import FormulaColumn
from engine.preprocessing.pair_ranking import rank_input_pairs
from engine.progress import ignore_progress
from engine.project.project import Project
from engine.working.step import Formula, StepTable
from tests.support.counted_tables import SECRET, counts_only, table_pair
from tests.support.tables import quick

PRUNINGS = [
    {"pruning": "pre", "validation": "share"},
    {"pruning": "reduced_error", "validation": "share"},
    {"pruning": "reduced_error", "validation": "marked"},
    {"pruning": "cost_complexity", "pruning_folds": 3},
    {"pruning": "cost_complexity", "choose_by": "validation", "validation": "share"},
    {"pruning": "pessimistic"},
    {"pruning": "mdl"},
]
MODELS = [
    *((method, quick(method), "kind") for method in METHODS),
    *((method, settings, "kind") for method in ("id3", "c45", "cart") for settings in PRUNINGS),
    *(("cart", settings, "amount") for settings in PRUNINGS[:5]),
    ("knn", {"search": "kd_tree"}, "kind"),
    ("knn", {}, "amount"),
    ("random-forest", {"trees": 5}, "amount"),
]
SCHEMES = ["training", "holdout:0.3", "holdout:7", "cv:3", "blocks:3", "loo", "bootstrap:2", "column:set"]
KINDS = {"counts": (True, False), "filter": (False, True), "both": (True, True)}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return cache(lambda kind, target="kind": table_pair(tmp_path_factory.mktemp(kind), *KINDS[kind], target))


def fit(table, method, settings, scheme="training"):
    project = Project(table, scheme=ValidationScheme.parse(scheme)).with_textbook_model(method, **settings)
    return project.fit(project.specs[0])


def assert_same_model(model, expected):
    np.testing.assert_array_equal(model.data.x, expected.data.x)
    assert model.classes == expected.classes
    np.testing.assert_equal(model.arrays().keys(), expected.arrays().keys())
    for name in expected.arrays().keys() - {"validation_rows"}:
        np.testing.assert_array_equal(model.arrays()[name], expected.arrays()[name])
    np.testing.assert_array_equal(model.predict(expected.data.table), expected.predict(expected.data.table))


def scores(model, scheme):
    evaluation = engine.evaluate(model, scheme)
    figures = {score.key: score.compute(evaluation) for score in applicable_scores(evaluation)}
    return {key: value for key, value in figures.items() if key != "seconds"} | {"guess": evaluation.baseline}


def words(working):
    """Return all the sentences and table cells of a working."""
    texts = []
    for block in (block for step in working for block in step.blocks):
        if isinstance(block, StepTable):
            texts += block.heading_texts(3)
            texts += [text for row in range(block.length) for text in block.row_texts(row, 3)]
        elif not isinstance(block, Formula):
            texts.append(str(block))
    return " | ".join(texts)


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["both", *(pytest.param(k, marks=pytest.mark.slow) for k in list(KINDS)[:2])]
)
@pytest.mark.parametrize(("method", "settings", "target"), MODELS)
def test_the_model_is_that_of_the_plain_table(pair, tmp_path, kind, method, settings, target):
    model, expected = (fit(table, method, settings) for table in pair(kind, target))
    assert_same_model(model, expected)
    engine.save_project(model, tmp_path / "saved.chalktree")
    (loaded,) = engine.load_project(tmp_path / "saved.chalktree").models
    assert_same_model(loaded, expected)
    assert SECRET not in words(loaded.explain()) + words(loaded.explain(2))


@pytest.mark.slow
@pytest.mark.parametrize(("method", "settings", "target"), [m for m in MODELS if METHODS[m[0]].is_supervised])
def test_every_scheme_gives_the_scores_of_the_plain_table(pair, method, settings, target):
    for scheme in SCHEMES:
        model, expected = (fit(table, method, settings, scheme) for table in pair("both", target))
        assert scores(model, scheme) == pytest.approx(scores(expected, scheme), nan_ok=True), scheme


def test_a_test_file_is_counted_and_filtered_too(pair):
    table, plain = pair("both")
    model = engine.train(table, "naive-bayes")
    against = engine.read_table(table.source.path)
    evaluation = engine.evaluate(model, "file:short.csv", against=against)
    assert evaluation.accuracy == engine.evaluate(engine.train(plain, "naive-bayes"), "training").accuracy


def test_curves_and_the_best_pair_are_those_of_the_plain_table(pair):
    def figures(table):
        model = engine.train(table, "cart")
        curve = compute_learning_curve(model, ignore_progress)
        sweep = compute_validation_curve(model, "max_depth", ignore_progress)
        return [series.ys for series in curve.series], sweep.errors, rank_input_pairs(table)

    np.testing.assert_equal(*map(figures, pair("both")))


@pytest.mark.parametrize("feedback", ["rocchio", "ide_dec_hi"])
def test_feedback_moves_the_query_as_for_the_plain_table(pair, feedback):
    def moved_query(table):
        working = engine.train(table, "rocchio", settings={"feedback": feedback}).explain()
        return words(step for step in working if "query moves" in str(step.title)).split("q′")[1]

    table, plain = pair("both")
    assert moved_query(table) == moved_query(plain)


def test_a_table_of_counts_gives_the_textbook_figures():
    working = engine.train(counts_only(), "id3").explain()
    results = [block.result.value for step in working for block in step.blocks if isinstance(block, Formula)]
    for figure in (0.991076059838, 0.738284866143, 0.863120568567, 0.194534532564, 0.000822236314814):
        assert pytest.approx(figure) in results
    assert "S is the 45 rows here: 1 (×14), 2 (×5), 3 (×4)," in words(working)


def test_the_oddest_rows_are_named_by_their_place_in_the_table(pair):
    model = engine.train(pair("both")[0], "isolation-forest", settings={"trees": 12})
    *_, last_step = model.explain()
    assert last_step.rows[0] == model.data.rows[model.data.y.argmax()]
    assert len(set(last_step.rows.tolist())) == len(last_step.rows)


def test_a_row_whose_copies_are_in_several_folds_says_so():
    labels, codes = Folds(ValidationScheme(), engine.train(counts_only(), "id3").data, 0).label_rows()
    assert str(labels[codes[0]]) == "several folds"
    assert str(labels[codes[5]]).startswith("fold ")


@pytest.mark.parametrize("method", ["id3", "naive-bayes", "knn", "nearest-mean"])
def test_an_exercise_shows_each_row_once_with_its_count(method):
    model = engine.train(counts_only(), method)
    exercise = build_exercises(model)[0]
    assert exercise.data_rows()[:2] == [
        ["Row", "split 1", "split 2", "class", "people"],
        ["1", "left", "left", "A", "14"],
    ]
    assert len(exercise.data_rows()) == 9
    assert exercise.questions(on_paper=True)
    assert build_handout(model, model.explain(), True, 3).sections[0].title == "The table"
    for variant in generate_variants(exercise, 2, seed=0):
        assert sum(int(line[-1]) for line in variant.data_rows()[1:]) == len(variant.model.data) == 45


def test_a_pruning_exercise_divides_the_counts():
    model = engine.train(counts_only(), "id3", settings={"pruning": "reduced_error"})
    (exercise,) = [each for each in build_exercises(model) if each.lesson.name == "pruning"]
    lines = exercise.data_rows()[1:]
    assert sum(int(line[-2]) for line in lines) == 45
    assert sum(int(line[-2]) for line in lines if line[-1] == "validation") == 14


@pytest.mark.slow
@pytest.mark.parametrize("method", ["cart", "naive-bayes", "knn"])
def test_exercises_have_only_kept_rows_and_work_with_other_steps(pair, method):
    table = add_step(pair("both")[0], FormulaColumn("sum", "[a]+[b]"))
    table = add_step(table, Bands("a", "size", (4.0,), ("small", "large")))
    exercise = build_exercises(engine.train(table, method))[0]
    for each in (exercise, *generate_variants(exercise, 1, seed=0)):
        assert SECRET not in f"{each.data_rows()}{each.case_sentence}"
        assert each.questions(on_paper=True)
        assert each.lesson.steps()


@pytest.mark.slow
def test_leaving_one_out_of_a_large_count_fits_one_model_for_each_line():
    table = set_cell_texts(
        counts_only(), {3: (np.arange(8), [f"{n}000" for n in (14, 5, 4, 2, 4, 1, 11, 4)])}
    )
    assert engine.evaluate(engine.train(table, "id3"), "loo").accuracy == pytest.approx(34 / 45)
