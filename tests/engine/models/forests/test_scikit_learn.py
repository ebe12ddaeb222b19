"""The larger sets take minutes, and are in the benchmark group `forest-scores`."""

import pytest

import engine
from benchmarks.forest_scores import METHODS, cross_validated_scores
from tests.support.tables import example, shared


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_classes_are_predicted_as_well_as_by_scikit_learn(method):
    ours, theirs = cross_validated_scores(example("iris"), method, range(2))
    assert ours >= theirs - 1.5


@pytest.mark.slow
def test_numbers_are_predicted_as_well_as_by_scikit_learn():
    ours, theirs = cross_validated_scores(
        engine.read_table(shared("datasets/automobile.csv")).with_role("price", "target"),
        "random-forest",
        range(2),
    )
    assert ours >= theirs - 2
