"""Which rows go where, and that tested rows have no say."""

import math

import numpy as np
import pytest

import engine
from engine.data.edits import set_cell_texts
from engine.evaluation import model_selection
from engine.evaluation.folds import Folds
from engine.evaluation.scheme import ValidationScheme
from engine.preprocessing.sampling import out_of_bag_probability
from engine.progress import ignore_progress
from engine.project.fitted import FittedProject
from engine.project.project import Project
from tests.support.tables import (
    EXAMPLES,
    HARD_CASES,
    SUPERVISED,
    TREES,
    example,
    table_of,
    with_marks,
    write_xlsx,
)
from tests.support.worked_examples import CASES


def case(name):
    return next(each for each in CASES if each["id"] == name)


def counting(rows):
    return engine.train(
        table_of(x=list(range(rows)), y=["ab"[row % 2] for row in range(rows)]),
        "cart",
        settings={"max_depth": 1},
    )


def test_the_books_holdout():
    given = case("holdout-sizes")
    for rows, *sizes in zip(given["input"]["n"], *given["expected"].values(), strict=True):
        evaluation = engine.evaluate(counting(rows), f"holdout:{given['settings']['test_fraction']}")
        assert [len(evaluation.training_predictions), len(evaluation.test_predictions)] == sizes


def test_the_books_folds():
    given = case("kfold-unshuffled")
    turns = Folds(ValidationScheme.parse("blocks:10"), counting(given["input"]["n"]).data, 0)
    assert [(turn.test_rows + 1).tolist() for turn in turns] == given["expected"]["test_rows"]


def test_the_books_bootstrap():
    given = case("bootstrap-left-out")
    for rows, chance in zip(given["input"]["n"], given["expected"]["left_out_probability"], strict=True):
        turns = list(Folds(ValidationScheme.parse("bootstrap:2000"), counting(rows).data, 0))
        assert out_of_bag_probability(rows) == pytest.approx(chance)
        assert np.mean([len(turn.test_rows) for turn in turns]) / rows == pytest.approx(chance, abs=0.01)
        assert all(set(turn.test_rows) == set(range(rows)) - set(turn.training_rows) for turn in turns)
    assert out_of_bag_probability(10**7) == pytest.approx(1 / math.e)


@pytest.mark.parametrize("test", ["cv:4", "blocks:4", "loo", "holdout:0.25", "bootstrap:2"])
def test_all_models_share_their_rows(test):
    first, second = (
        engine.evaluate(engine.train(example("weather"), method), test, seed=3) for method in ("id3", "cart")
    )
    assert (first.scheme, first.rows.tolist()) == (test, second.rows.tolist())
    assert first.test_predictions.fold.tolist() == second.test_predictions.fold.tolist()


def test_a_holdout_keeps_the_classes_in_proportion():
    trial = engine.evaluate(engine.train(example("iris"), "cart"), "holdout:30").test_predictions
    assert np.bincount(trial.actual).tolist() == [10, 10, 10]


@pytest.mark.parametrize("method", SUPERVISED)
def test_tested_rows_shape_nothing_that_answers_them(method):
    """Their answers, their gaps and their neighbours' values change, and the model's answer for one stays."""
    random = np.random.default_rng(0)
    x, y = random.random((2, 60)), random.choice(["a", "b"], 60)
    x[0, ::5], x[1, ::7] = np.nan, 0
    settings = {"pruning": "reduced_error"} if method in TREES else {}

    def answer():
        table = table_of(p=x[0].tolist(), q=x[1].tolist(), y=y.tolist())
        model = engine.train(table, method, settings=settings)
        trial = engine.evaluate(model, "blocks:3").test_predictions
        return trial.probabilities[trial.rows == 59, trial.labels.index("a")].tolist()

    before = answer()
    x[:, 40:59], y[40:] = x[:, 40:59] * 100, "a"
    assert answer() == before


def test_on_pure_noise_only_a_leak_beats_chance():
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.random(600).tolist() for i in range(5)}
    table = with_marks(
        table_of(**columns, y=random.choice(["a", "b"], 600).tolist()), ["train", "train", "test"] * 200
    )

    def score(validation):
        model = engine.train(table, "cart", settings={"pruning": "reduced_error", "validation": validation})
        return engine.evaluate(model, "column:set").accuracy

    assert score("share") < 0.56
    assert score("marked") > 0.6  # the textbook's leak, which the user must ask for


def test_tuning_never_sees_the_test_rows():
    def errors(table):
        project = Project(table, scheme=ValidationScheme.from_split_column("set")).with_model("cart")
        return model_selection.compute_validation_curve(
            project.fit(project.specs[0]), "max_depth", ignore_progress
        ).errors.tolist()

    x, marks = list(range(60)), ["train", "train", "test"] * 20
    honest = ["ab"[each >= 30] for each in x]
    spoilt = [
        answer if mark == "train" else "ba"[answer == "b"] for answer, mark in zip(honest, marks, strict=True)
    ]
    assert errors(with_marks(table_of(x=x, y=honest), marks)) == errors(
        with_marks(table_of(x=x, y=spoilt), marks)
    )


def test_another_sheet_is_tested_and_saved_with_the_project(tmp_path):
    rows = [["size", "kind"], [1.5, "small"], [2.5, "small"], [8.5, "large"], [9.5, "large"]]
    path = write_xlsx(
        tmp_path / "b.xlsx",
        rows,
        later=[["Kind", "SIZE"], ["Small", 2], ["large", 3], ["huge", 50], [None, 1]],
    )
    model = engine.train(engine.read_table(path, "Sheet"), "cart")
    evaluation = engine.evaluate(model, "sheet:later")
    assert (evaluation.accuracy, evaluation.test_predictions.labels) == (1 / 3, ("small", "large", "huge"))
    assert "One row to test on has no answer" in " ".join(map(str, evaluation.notes))

    project = (
        Project(model.data.table)
        .with_model("cart")
        .with_scheme(ValidationScheme.parse("sheet:later"), engine.read_table(path, "later"))
    )
    engine.save_project(FittedProject(project), tmp_path / "p.chalktree")
    path.unlink()
    again = engine.load_project(tmp_path / "p.chalktree")
    assert again.project.evaluate_model(again.models[0]).accuracy == 1 / 3


def test_a_file_without_answers_cannot_be_tested_on():
    model = engine.train(engine.read_table(HARD_CASES / "unseen-category-train.csv"), "id3")
    with pytest.raises(engine.DataError, match="use Predict"):
        engine.evaluate(model, f"file:{HARD_CASES / 'reordered-columns-predict.csv'}")


def test_editing_one_answer_leaves_nearly_the_same_rows_held_out():
    table = example("iris")
    edited = set_cell_texts(table, {4: (np.array([0]), ["virginica"])})
    before, after = (
        set(Project(each, scheme=ValidationScheme.parse("holdout:0.3")).test_rows())
        for each in (table, edited)
    )
    assert len(before & after) >= 43


def test_testing_on_the_training_file_is_pointed_out():
    evaluation = engine.evaluate(engine.train(example("iris"), "cart"), f"file:{EXAMPLES / 'iris.csv'}")
    assert "also a training row" in str(evaluation.notes[0])
