"""What the window chooses for a larger table: the target, the settings, and the order of training."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QComboBox


@pytest.fixture
def staff(user, tmp_path):
    rng = np.random.default_rng(0)
    hours = rng.normal(40, 8, 120).round(1)
    columns = {
        "Attrition": np.where(hours + rng.normal(0, 4, 120) > 42, "yes", "no"),
        "EmployeeNumber": rng.permutation(900)[:120],
        "hours": hours,
        "office": rng.choice(["north", "south", "east"], 120),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "staff.csv", index=False)
    user.open(tmp_path / "staff.csv")
    return user


def test_a_doubtful_target_is_explained_and_changed_by_one_click(staff):
    assert staff.find(QComboBox, "Predict").currentText() == "Attrition"
    assert "“Attrition” looks like the outcome" in staff.reads()
    staff.click("Predict “office”")
    assert staff.find(QComboBox, "Predict").currentText() == "office"
    assert "looks like the outcome" not in staff.reads()


def test_the_practical_settings_are_a_preset_beside_the_textbooks(staff):
    staff.choose("kNN", under="Add model")
    assert staff.find(QComboBox, "Preset").currentText() == "For this table"
    staff.pick("Preset", "Textbook")
    assert staff.window.session.selection.model.settings.alpha == 0
    staff.pick("Preset", "For this table")
    assert staff.window.session.selection.model.settings.alpha > 0


@pytest.mark.slow
def test_train_all_shows_quick_scores_before_the_forests_start(staff):
    scored_at_start = {}

    def look():
        for handle in staff.window.session.jobs.handles:
            if handle.title == "Training Random forest…" and not scored_at_start:
                scored_at_start.update(staff.scores())

    staff.window.session.jobs.changed.connect(look)
    staff.choose("All that suit the table", under="Add model")
    assert sum(any(map(str.isdigit, score)) for score in scored_at_start.values()) >= 7
    assert all(any(map(str.isdigit, score)) for score in staff.scores().values())
