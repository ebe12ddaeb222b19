import math

import numpy as np
import pytest
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

import engine
from engine.models.mixins import model_notes
from engine.preprocessing.decision_grid import DecisionGrid
from tests.support.reading_steps import columns, formulas
from tests.support.tables import HARD_CASES, example, write_csv


def planted(seed):
    generator = np.random.default_rng(seed)
    x = np.concatenate([generator.normal(size=(570, 5)), generator.uniform(-3.5, 3.5, size=(30, 5))])
    return x, np.arange(600) >= 570


def test_planted_outliers_are_ranked_as_well_as_by_scikit_learn(tmp_path):
    ours, theirs = [], []
    for seed in range(4):
        x, is_odd = planted(seed)
        table = engine.read_table(write_csv(tmp_path / "x.csv", [list("abcde"), *x.tolist()]))
        model = engine.train(table, "isolation-forest", seed=seed)
        scores, peer = model.predict(table), -IsolationForest(random_state=seed).fit(x).score_samples(x)
        assert model.data.schema.input_names == list("abcde")
        assert scores == pytest.approx(peer, abs=0.08)
        ours.append(roc_auc_score(is_odd, scores))
        theirs.append(roc_auc_score(is_odd, peer))
    assert np.mean(ours) >= np.mean(theirs) - 0.005


def test_the_working_goes_from_each_path_to_the_score():
    table = example("votes")
    model = engine.train(table, "isolation-forest")
    paths, last = model.explain(7)
    lengths, usual = columns(paths)["h"], 2 * (math.log(255) + 0.5772156649) - 2 * 255 / 256
    assert (
        len(lengths),
        model.ensemble.estimator(0).grown.tree.row_counts[0],
        model.ensemble.estimator(0).grown.tree.depth[-1],
    ) == (100, 256, 8)
    assert lengths[:5] == pytest.approx(
        [model.ensemble.estimator(place).predict(table)[7] for place in range(5)]
    )
    assert formulas(last)["c(256)"] == pytest.approx(usual)
    assert formulas(last)["s"] == pytest.approx(2 ** (-np.mean(lengths) / usual))
    assert formulas(last)["s"] == pytest.approx(model.predict(table)[7])


def test_a_target_is_left_out_and_that_is_said():
    model = engine.train(example("iris"), "isolation-forest")
    assert "“species” is the target" in str(*model_notes(model))
    with pytest.raises(engine.DataError, match="nothing to test it against"):
        engine.evaluate(model)


def test_the_map_of_scores_is_the_models_own():
    model = engine.train(example("iris"), "isolation-forest")
    grid = DecisionGrid(2, 3, np.linspace(0, 8, 30), np.linspace(0, 3, 20), model.data.x[:, 60])
    assert model.predict_grid(grid).ravel() == pytest.approx(model.predict_encoded(grid.cases()).labels)


@pytest.mark.parametrize(
    "path",
    sorted(set(HARD_CASES.iterdir()) - set(HARD_CASES.glob("*predict.csv"))),
    ids=lambda path: path.name,
)
def test_every_hard_case_is_scored_explained_and_saved(path, tmp_path):
    table = engine.read_table(path)
    model = engine.train(table, "isolation-forest", settings={"trees": 10})
    engine.save_project(model, tmp_path / "saved.chalktree")
    (opened,) = engine.load_project(tmp_path / "saved.chalktree").models
    scores = opened.predict(table)
    assert np.array_equal(scores, model.predict(table))
    assert ((scores > 0) & (scores <= 1)).all()
    assert formulas(*opened.explain(0))["s"] == pytest.approx(scores[0])
    assert opened.explain().text() == model.explain().text()
