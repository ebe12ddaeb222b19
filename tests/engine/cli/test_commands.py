import json
import subprocess
import sys
import zipfile

import pytest

import engine
from tests.support.tables import EXAMPLES, HARD_CASES, ROOT, TYPED, texts, write_csv

WEATHER = EXAMPLES / "weather.csv"


def answer_of(chalktree, *arguments):
    code, out, error = chalktree(*arguments, "--json")
    assert (code, error) == (0, "")
    return json.loads(out)


def test_methods_lists_each_with_its_settings(chalktree):
    methods = {method["name"]: method["settings"] for method in answer_of(chalktree, "methods")}
    assert (methods["id3"]["criterion"], methods["cart"]["criterion"]) == ("gain", "gini")
    assert "max_depth=none" in chalktree("methods")[1]


def test_inspect_tells_how_the_file_was_read(chalktree):
    answer = answer_of(chalktree, "inspect", EXAMPLES / "iris.csv", "--ignore", "sepal_width")
    first, second, *_, last = answer["columns"]
    assert answer["rows"] == 150
    assert first == {"name": "sepal_length", "kind": "number", "role": "input", "missing": 0, "sum": 876.5}
    assert second["role"] == "ignored"
    assert (last["role"], last["values"]) == ("target", ["setosa", "versicolor", "virginica"])


def test_train_gives_the_tree_and_its_scores(chalktree):
    answer = answer_of(chalktree, "train", WEATHER, "--set", "max_depth=1", "--test", "training")
    assert (answer["method"], answer["classes"], answer["leaves"]) == ("id3", ["no", "yes"], 3)
    assert (
        answer["evaluation"].items()
        >= {
            "scheme": "training",
            "accuracy": 10 / 14,
            "baseline": 9 / 14,
            "chose_the_pruning": False,
        }.items()
    )
    assert [(node["parent"], node["branch"], node["counts"]) for node in answer["nodes"]] == [
        (None, None, [5, 9]),
        (0, "sunny", [3, 2]),
        (0, "overcast", [0, 4]),
        (0, "rainy", [2, 3]),
    ]


def test_explain_works_out_the_training_or_one_row(chalktree):
    assert "0.9403 − 0.6935 ≈ 0.2467" in chalktree("explain", WEATHER, "--decimals", 4)[1]
    assert r"\frac{5}{14}" in chalktree("explain", WEATHER, "--latex")[1]
    steps = answer_of(chalktree, "explain", WEATHER, "--row", "outlook=sunny,humidity=high")["steps"]
    assert "“no”" in steps[-1]["text"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "nowhere.csv"], "There is no file “nowhere.csv”"),
        (["train", WEATHER, "--target", "mood"], "no column “mood”"),
        (["train", WEATHER, "--method", "oak"], "no method “oak”"),
        (["train", WEATHER, "--set", "max_depth=deep"], "“max_depth” cannot be “deep”"),
        (["train", WEATHER, "--test", "cv:1"], "“cv:1” is not a way to test"),
        (["train", WEATHER, "--role", "day=boss"], "“day=boss” must be a column"),
        (["explain", WEATHER, "--row", "sunny"], "does not give values by name"),
        (["trian"], "invalid choice"),
    ],
)
def test_a_fault_in_the_input_is_one_line_and_exit_code_two(chalktree, arguments, cause):
    code, out, error = chalktree(*arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def without_a_screen(*arguments):
    command = [sys.executable, ROOT / "main.py", *arguments]
    return subprocess.run(command, env={"LANG": "C.UTF-8"}, capture_output=True, encoding="utf-8")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a screen")
def test_a_report_with_its_picture_and_the_self_test_need_no_screen(tmp_path):
    assert without_a_screen("train", WEATHER, "--report", tmp_path / "out.xlsx").returncode == 0
    with zipfile.ZipFile(tmp_path / "out.xlsx") as parts:
        assert "xl/media/image1.png" in parts.namelist()
    done = without_a_screen("self-test", "--screenshot", tmp_path / "window.png")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "The self-test passed.")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")
    assert "There is no screen" in without_a_screen().stderr


def test_a_saved_project_can_be_trained_and_explained_again(chalktree, tmp_path):
    saved = tmp_path / "w.chalktree"
    first = answer_of(chalktree, "train", WEATHER, "--method", "cart", "--test", "cv:7", "--save", saved)
    assert answer_of(chalktree, "train", saved) == first
    assert answer_of(chalktree, "train", saved, "--method", "id3")["leaves"] == 5


def test_the_flags_for_reading(chalktree):
    flags = ["--range", "A2:C", "--header-row", 0, "--skip-cleanup", "totals"]
    answer = answer_of(chalktree, "inspect", TYPED / "15-total-row.xlsx", *flags)
    assert (answer["rows"], answer["columns"][2]["sum"]) == (13, 2 * 1_784_450)


def test_predict_scores_new_rows_from_a_saved_project(chalktree, tmp_path):
    project, new = tmp_path / "p.chalktree", HARD_CASES / "reordered-columns-predict.csv"
    answer_of(chalktree, "train", HARD_CASES / "unseen-category-train.csv", "--save", project)
    answer = answer_of(chalktree, "predict", project, new, "--out", tmp_path / "out.xlsx")
    written = engine.read_table(tmp_path / "out.xlsx")
    predicted = next(name for name in written.names if name.startswith("Predicted"))
    assert answer["predictions"] == texts(written, predicted) == ["drop", "drop", "keep"]


def test_an_isolation_forest_needs_no_target_and_its_scores_are_exported(chalktree, tmp_path):
    rows = [["x", "y"], *([at % 7 + at / 100, at % 5 + at / 90] for at in range(60)), [3.5, 90.5]]
    file, out, saved = write_csv(tmp_path / "xy.csv", rows), tmp_path / "out.csv", tmp_path / "p.chalktree"
    answer = answer_of(
        chalktree, "train", file, "--method", "isolation-forest", "--export", out, "--save", saved
    )
    scores = answer["anomaly_scores"]
    assert (answer["evaluation"], scores.index(max(scores))) == (None, 60)
    assert engine.read_table(out).column("Anomaly score").values == pytest.approx(scores, abs=1e-4)
    assert answer_of(chalktree, "predict", saved, file)["predictions"] == scores


def test_an_embeddings_indicators_are_exported(chalktree, tmp_path):
    arguments = ("--method", "trees-embedding", "--set", "trees=3", "--export", tmp_path / "leaves.csv")
    leaves = answer_of(chalktree, "train", WEATHER, *arguments)["leaves"]
    ones = [line.split(",")[-leaves:] for line in (tmp_path / "leaves.csv").read_text().splitlines()[1:]]
    assert [sorted(line) for line in ones] == [["0"] * (leaves - 3) + ["1"] * 3] * 14


def test_the_language_is_the_systems_unless_a_flag_names_one(chalktree, monkeypatch):
    assert "信息熵" in chalktree("explain", WEATHER, "--language", "zh_CN")[1]
    monkeypatch.setenv("LANGUAGE", "zh_CN:en")
    assert "没有" in chalktree("train", WEATHER, "--target", "absent")[2]
    assert answer_of(chalktree, "train", WEATHER)["nodes"][0]["split"]["feature"] == "outlook"
    assert "entropy" in chalktree("explain", WEATHER, "--language", "en")[1]
