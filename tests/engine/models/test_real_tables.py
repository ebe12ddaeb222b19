"""How well the default models rank the rows of real tables with uneven classes."""

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import engine
from engine.project.project import Project
from tests.support.tables import shared

pytestmark = pytest.mark.slow

# Pooled 10-fold AUC of scikit-learn's tree of 12 leaves, and of LightGBM with 100 such trees.
REFERENCE_AUC = {
    "lending-club": (0.731, 0.731),
    "attrition": (0.719, 0.809),
    "wa-churn": (0.827, 0.847),
    "mlc-churn": (0.897, 0.920),
    "default": (0.937, 0.942),
    "wage": (0.729, 0.736),
    "credit-card": (0.994, 0.995),
}
SMALL_TREE_AUC, LIGHTGBM_AUC = np.mean(list(REFERENCE_AUC.values()), axis=0)


def mean_auc(train):
    scores = []
    for name in REFERENCE_AUC:
        model = train(engine.read_table(shared(f"real-tables/{name}.csv")))
        tested = engine.evaluate(model, "cv:10").test_predictions
        scores.append(roc_auc_score(tested.actual == 0, tested.probabilities[:, 0]))
    return np.mean(scores)


def first_tree(table):
    project = Project.default_for_table(table)
    spec = project.specs[0]
    return spec.method.fit(project.build_dataset(), spec.settings)


def test_the_first_tree_ranks_as_well_as_the_small_reference_tree():
    assert mean_auc(first_tree) >= SMALL_TREE_AUC - 0.01


def test_gradient_boosting_ranks_as_well_as_lightgbm():
    assert mean_auc(lambda table: engine.train(table, "gradient-boosting")) >= LIGHTGBM_AUC - 0.005


def test_a_forest_added_for_a_rare_class_has_a_lower_log_loss_than_the_guess():
    project = Project(engine.read_table(shared("real-tables/default.csv"))).with_model("random-forest")
    tested = engine.evaluate(project.fit(project.specs[0]), "cv:5").test_predictions
    shares = np.tile(np.bincount(tested.actual) / len(tested), (len(tested), 1))
    assert log_loss(tested.actual, tested.probabilities) < log_loss(tested.actual, shares)
