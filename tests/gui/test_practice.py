"""A student solves exercises by hand. The sums here are the textbook's, done without the engine."""

import csv
import math
import statistics
from collections import Counter

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from tests.support.tables import EXAMPLES, write_csv

with (EXAMPLES / "weather.csv").open(encoding="utf-8") as stream:
    DAYS = list(csv.DictReader(stream))
COLUMNS = ["outlook", "temperature", "humidity", "wind"]


def entropy(values):
    return -sum(n / len(values) * math.log2(n / len(values)) for n in Counter(values).values())


def says(user):
    return user.reads(user.window.classroom.page)


def answer(user, *values):
    """Types into one field after another, each of which must take its answer."""
    for value in values:
        user.type((f"{value + 0.0:.3f}" if isinstance(value, float) else str(value)) + "\n")
        assert "Right." in says(user), f"{value} was not taken"


def slip(user, value, named):
    field = QApplication.focusWidget()
    user.type(f"{value:.3f}\n")
    assert named in says(user)
    assert (QApplication.focusWidget(), field.accessibleDescription()) == (field, "Wrong")


def go_on(user):
    user.type("\n")


def count(user, days):
    plays = [day["play"] for day in days]
    answer(user, plays.count("no"), plays.count("yes"), len(plays))
    return entropy(plays)


def tree_so_far(user):
    drawing = user.window.classroom.page.exercise_view.tree_view.drawing
    return [drawing.card(node).lines[0].text for node in sorted(drawing.boxes)]


def change(user, **settings):
    session = user.window.session
    session.change_settings(
        "Set", session.document.project.find_spec(session.selection.spec_id).settings.with_values(settings)
    )
    user.wait()


def open_with_a_question(user, tmp_path, rows, method):
    user.open(write_csv(tmp_path / "table.csv", rows))
    user.choose(method, under="Add model")


@pytest.mark.slow
def test_a_tree_is_grown_by_hand_with_each_slip_named(weather):
    user = weather
    change(user, criterion="gain_ratio")
    user.click("Practise")
    assert "0.940" not in user.reads()
    assert tree_so_far(user) == ["?"]
    waiting = [DAYS]
    for days in waiting:
        here = count(user, days)
        if days is DAYS:
            slip(user, here * math.log(2), "That is with ln")
        answer(user, here)
        if not here:
            user.click(f"A leaf for “{days[0]['play']}”")
            go_on(user)
            continue
        ratios, branches = {}, {}
        for name in (name for name in COLUMNS if len({day[name] for day in days}) > 1):
            go_on(user)
            parts = (
                [day for day in days if day[name] == value] for value in dict.fromkeys(d[name] for d in DAYS)
            )
            branches[name], after = list(filter(None, parts)), 0.0
            for part in branches[name]:
                answer(user, own := count(user, part))
                after += len(part) / len(days) * own
            if name == "outlook":
                slip(user, 0.971 + 0 + 0.971, "The branches were not weighted")
            answer(user, after, here - after, spread := entropy([day[name] for day in days]))
            if name == "outlook":
                slip(user, here - after, "That is the gain, not the gain ratio")
            answer(user, ratios.setdefault(name, (here - after) / spread))
        go_on(user)
        user.click(f"Split on “{(best := max(ratios, key=ratios.get))}”")
        if days is DAYS:
            assert tree_so_far(user) == ["outlook", "?", "?", "?"]
        go_on(user)
        waiting += branches[best]
    assert tree_so_far(user) == ["outlook", "humidity", "yes", "wind", "no", "yes", "yes", "no"]
    assert "Your score: 99%" in says(user)
    assert "which counts half: 3\nRevealed: 0" in says(user)
    assert says(user).count("Once: ") == 3


@pytest.mark.slow
def test_a_tree_is_pruned_by_hand_and_either_side_of_a_tie_is_right(user):
    user.click("Blood pressure")
    change(user, pruning="cost_complexity", choose_by="leaves", pruned_leaves=3)
    user.click("Practise")
    go_on(user)
    assert user.window.classroom.page.exercise_view.tree_view.current is None
    # For each node that is a split: its errors as a leaf, those of its subtree, and its leaves.
    rounds = [
        ([(7, 0, 8), (1, 0, 2), (4, 0, 6), (1, 0, 3), (1, 0, 3), (1, 0, 2), (1, 0, 2)], 7),
        ([(7, 1, 6), (1, 0, 2), (4, 1, 4), (1, 0, 3), (1, 0, 2)], 7),
        ([(7, 2, 4), (1, 0, 2), (4, 2, 2)], 2),
        ([(7, 3, 3), (4, 2, 2)], 1),
    ]
    for nodes, weakest in rounds:
        for as_leaf, below, leaves in nodes:
            answer(user, f"{as_leaf}/14", f"{below}/14", leaves)
            if leaves == 8:
                slip(user, 7 / 14 / 8, "Divide by one less")
            answer(user, (as_leaf - below) / 14 / (leaves - 1))
        if len(nodes) == 3:
            user.click("Node 3")
            assert "That node has the largest α" in says(user)
        user.click(f"Node {weakest}")
        assert ("it is a tie. The working goes on with the other answer: Node 6" in says(user)) == (
            len(nodes) == 7
        )
        go_on(user)
    user.click("Tree 3")
    go_on(user)
    assert "Right at the first try: 71\nRight after a hint or a miss, which counts half: 2" in says(user)


def test_pre_pruning_starts_from_a_tree_that_does_not_show_where_it_stops(user):
    """The figures are those of Zhou's figure 4.6, and the tree is his figure 4.5, which has five splits."""
    user.open(EXAMPLES / "watermelon-test.csv")
    user.pick("Pruning", "Pre-pruning")
    user.click("Practise")
    go_on(user)
    assert np.count_nonzero(~user.window.classroom.page.exercise_view.tree_view.drawing.diagram.is_leaf) == 5
    for as_split, as_leaf, decision in [
        ((5, 5), (3, 3), "Keep the split"),
        ((1, 4), (2, 5), "Make it a leaf"),
        ((1, 5), (1, 5), "Make it a leaf"),
    ]:
        answer(user, *as_split, as_split[1] / 7, *as_leaf, as_leaf[1] / 7)
        user.click(decision)
        go_on(user)
    assert "Right at the first try: 21" in says(user)


def test_naive_bayes_is_worked_by_hand_with_n_for_n_less_one_named(user, tmp_path):
    heights = {"oak": [4.5, 6, 8, 9.5], "ash": [7, 10.5, 11]}
    barks = {"oak": ["rough", "rough", "smooth", "rough"], "ash": ["smooth", "rough", "smooth"]}
    rows = [[*cells, name] for name in heights for cells in zip(barks[name], heights[name], strict=True)]
    open_with_a_question(
        user, tmp_path, [["bark", "height", "tree"], *rows, ["rough", 8.5, ""]], "Naive Bayes"
    )
    user.click("Practise")
    assert "The case: bark = rough, height = 8.5." in says(user)
    answer(user, "4/7", "3/7")
    go_on(user)
    for name, values in heights.items():
        answer(user, len(values), statistics.mean(values))
        if name == "oak":
            slip(user, statistics.pstdev(values), "That divides by n. ")
        answer(user, statistics.stdev(values))
    products = []
    for name, values in heights.items():
        go_on(user)
        factors = (
            barks[name].count("rough") / len(values),
            statistics.NormalDist.from_samples(values).pdf(8.5),
        )
        products.append(len(values) / 7 * math.prod(factors))
        assert f"The priors → P({name}) = {len(values) / 7:.3f}" in says(user)
        answer(user, *factors, products[-1])
    go_on(user)
    answer(user, sum(products), *(product / sum(products) for product in products))
    user.click("oak")
    go_on(user)
    assert "Once: That divides by n." in says(user)


def test_a_vote_is_worked_by_hand_with_a_squared_distance_named(user, tmp_path):
    points = [
        (1, 0, "w1"),
        (0, 1, "w1"),
        (0, -1, "w1"),
        (0, 0, "w2"),
        (0, 2, "w2"),
        (0, -2, "w2"),
        (-2, 0, "w2"),
    ]
    open_with_a_question(user, tmp_path, [["x1", "x2", "class"], *points, [1, 2, ""]], "kNN")
    change(user, k=3, scaling="none")
    user.click("Practise")
    go_on(user)
    slip(user, 4, "That is the squared distance")
    answer(user, *(math.dist((1, 2), point[:2]) for point in points))
    go_on(user)
    for nth, row in enumerate("521", 1):
        user.pick(f"{nth}, Row", row)
    user.find(QLineEdit, "w1, Votes").setFocus()
    answer(user, 2, 1)
    user.click("w2")
    assert "That is not it" in says(user)
    user.click("w1")
    go_on(user)
    assert "Right at the first try: 11\nRight after a hint or a miss, which counts half: 2" in says(user)


def test_hints_and_reveals_help_and_are_counted(weather):
    user = weather
    user.click("Practise")
    user.press("F2")
    assert "Count the rows where play = no." in says(user)
    user.type("5\tnine\n")
    assert "Type a number" in says(user)
    user.fill_in("Rows, yes", "9")
    user.type("\t")
    user.click("Reveal")
    assert user.find(QLineEdit, "Rows, Total").text() == "14"
    user.click("Hint")
    user.click("Hint")
    assert "H(S) = −5/14·log₂(5/14) − 9/14·log₂(9/14) = ?" in says(user)
    user.press("PageDown")
    assert "1 of 21" in says(user)
    user.click("Reveal the step")
    user.click("Show the working")
    assert "log₂(9/14) = 0.940" in says(user)
    user.click("Next")
    user.click("Give me the counts")
    assert QApplication.focusWidget().accessibleName() == "sunny, Entropy"
    user.click("Finish now")
    assert "Your score: 1%" in says(user)  # 1½ of about 150
    assert "Right at the first try: 1\nRight after a hint or a miss, which counts half: 1" in says(user)
    user.click("Back")
    assert "2 of 21" in says(user)
    user.click("Leave the practice")
    assert user.nodes()[0] == "outlook"


@pytest.mark.slow
def test_a_large_table_is_practised_on_a_small_one_until_another_is_opened(user):
    user.click("Votes in Congress")
    user.click("Practise")
    user.click("Practise on a small table")
    assert "Node 1: count the rows" in says(user)
    assert len(user.table("The exercise’s table")) == 16
    user.choose("Play tennis?")
    assert not user.window.classroom.page.isVisible()


def test_a_method_with_no_exercise_says_which_have_one(iris):
    iris.choose("LDA", under="Add model")
    iris.click("Practise")
    assert "Choose a tree, naive Bayes, nearest neighbours or nearest mean" in iris.reads()


def test_a_step_can_be_skipped_but_a_wrong_answer_still_counts(weather):
    weather.edit(1, "wind", "strong")
    weather.choose("Practise")
    assert not weather.find(QAbstractButton, "Undo").isEnabled()
    weather.type("5\n1\n")
    weather.click("Skip")
    assert "try “outlook”" in weather.reads()
    weather.click("Finish now")
    assert "Your score: 0%" in weather.reads()
    assert "Left wrong: 1" in weather.reads()
    weather.click("Leave the practice")
    assert [weather.find(QAbstractButton, name).isEnabled() for name in ("Undo", "Redo")] == [True, False]


def test_the_score_counts_the_whole_exercise(weather):
    weather.click("Practise")
    answer(weather, 5)
    weather.click("Finish now")
    assert "Your score: 0%\nBlanks in the whole exercise: 152\nRight at the first try: 1" in says(weather)
    assert "Skipped or not reached: 151" in says(weather)


@pytest.mark.slow
def test_answers_survive_leaving_and_another_table_and_another_language(weather):
    weather.click("Practise")
    answer(weather, 5, 9, 14, 0.940)
    go_on(weather)
    weather.type("3")
    weather.click("Leave the practice")
    weather.choose("Iris flowers")
    weather.choose("Play tennis?")
    weather.click("Practise")
    assert "2 of 21" in says(weather)
    weather.type("7")  # wrong, so the blank stays open
    weather.click("Leave the practice")
    weather.switch_to("zh_CN")
    weather.click("练习")
    assert QApplication.focusWidget().text() == "7"
    weather.click("立即结束")
    assert "一次答对：5" in says(weather)
    weather.click("再试一次")
    assert QApplication.focusWidget().text() == ""


def test_an_edit_that_changes_the_answers_starts_a_new_practice(weather):
    weather.click("Practise")
    answer(weather, 5, 9)
    weather.click("Leave the practice")
    weather.edit(1, "play", "yes")
    weather.click("Practise")
    assert weather.find(QLineEdit, "Rows, yes").text() == ""
    weather.click("Leave the practice")
    weather.click("Undo")
    weather.click("Practise")
    assert weather.find(QLineEdit, "Rows, yes").text() == "9"


def test_a_student_can_go_back_from_another_table_to_their_own(weather):
    weather.click("Practise")
    own = says(weather)
    weather.click("Finish now")
    weather.click("Try another table")
    assert says(weather) != own
    weather.click("Back to my table")
    weather.click("Try again")
    assert says(weather) == own
