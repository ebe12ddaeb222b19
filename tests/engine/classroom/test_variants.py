from collections import Counter
from math import log2

import pytest

import engine
from engine.classroom.exercise import build_exercises
from engine.classroom.variants import generate_variants
from engine.project.project import Project
from tests.support.tables import contents, example, table_of


def exercise_on(name, method="id3", **settings):
    return build_exercises(engine.train(example(name), method, settings=settings))[0]


def entropy(rows):
    return -sum(n / len(rows) * log2(n / len(rows)) for n in Counter(row[-1] for row in rows).values())


def id3_by_hand(rows):
    """The root's column and the levels of splits. It fails on a tie."""
    parts = {
        column: [[row for row in rows if row[column] == value] for value in {row[column] for row in rows}]
        for column in range(len(rows[0]) - 1)
    }
    left = {c: round(sum(len(p) * entropy(p) for p in own), 9) for c, own in parts.items() if len(own) > 1}
    if not entropy(rows) or not left:
        counts = sorted(Counter(row[-1] for row in rows).values())
        assert counts.count(counts[-1]) == 1
        return None, 0
    (best,) = [column for column, value in left.items() if value == min(left.values())]
    return best, 1 + max(id3_by_hand(part)[1] for part in parts[best])


def test_variants_have_the_shape_of_the_table_and_clean_trees():
    original = contents(example("weather"))
    tables = [
        contents(each.model.data.table) for each in generate_variants(exercise_on("weather"), 8, seed=3)
    ]
    assert len(set(map(str, tables))) == 8
    for table in tables:
        assert list(table) == list(original)
        assert all(len(table[name]) == 14 and set(table[name]) <= set(original[name]) for name in table)
    roots, levels = zip(
        *(id3_by_hand(list(zip(*list(t.values())[1:], strict=True))) for t in tables), strict=True
    )
    assert set(levels) <= {2, 3}
    assert len(set(roots)) > 1


@pytest.mark.slow
def test_a_seed_gives_the_same_variants_however_many_are_asked_for():
    def drawn(count, seed):
        return [each.data_rows() for each in generate_variants(exercise_on("weather"), count, seed)]

    assert drawn(3, 1)[:2] == drawn(2, 1) != drawn(2, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "method", "settings"),
    [("votes", "cart", {"pruning": "reduced_error"}), ("iris", "knn", {}), ("votes", "naive-bayes", {})],
)
def test_a_large_table_gives_small_variants_on_the_same_topic(name, method, settings):
    exercise = exercise_on(name, method, **settings)
    for variant in generate_variants(exercise, 2, seed=0):
        assert 10 <= len(variant.rows) <= 24
        assert variant.title.text() == exercise.title.text()


@pytest.mark.slow
def test_a_table_that_can_grow_no_second_level_is_refused_with_the_cure():
    (exercise,) = build_exercises(engine.train(table_of(a=list("xxyy"), y=list("ppqq")), "id3"))
    with pytest.raises(engine.DataError, match="at least two inputs"):
        generate_variants(exercise, 1, seed=0)


@pytest.mark.slow
@pytest.mark.parametrize("pruning", ["pre", "reduced_error", "cost_complexity", "pessimistic"])
def test_a_variant_on_pruning_cuts_some_splits_and_keeps_others(pruning):
    model = engine.train(
        example("blood-pressure-test"), "cart", settings={"pruning": pruning, "validation": "marked"}
    )
    exercise = next(each for each in build_exercises(model) if each.lesson.name == "pruning")
    for variant in generate_variants(exercise, 3, seed=0):
        grown = engine.train(variant.model.data.table.take(variant.model.data.rows), "cart")
        assert 1 < variant.model.to_json()["leaves"] < grown.to_json()["leaves"]


def test_variants_of_a_large_wide_table_keep_its_criterion_and_four_inputs():
    first_tree = Project.default_for_table(example("votes"))
    (exercise,) = build_exercises(first_tree.fit(first_tree.specs[0]))
    variants = generate_variants(exercise, 3, seed=0)
    for variant in variants:
        assert "information gain" in variant.instructions.text()
        assert len(variant.model.data.schema.input_names) == 4
    assert len({sum(len(question.blanks) for question in each.questions(True)) for each in variants}) == 1
