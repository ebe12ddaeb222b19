"""Small awkward tables, and settings, for property-based tests."""

from hypothesis import strategies as st

from engine.models.settings import BooleanSetting, NameSetting, PerColumnSetting
from engine.models.tree.settings import TreeSettings

VALUES = [
    st.sampled_from("pqr"),
    st.sampled_from([*"pqrstu", None]),
    st.sampled_from(["p", None]),
    st.sampled_from([1.0, 2.0, 3.5]),
    st.sampled_from([0.0, 1.0, 2.0, 8.0, None]),
    st.integers(-40, 40).map(lambda n: n / 4),
]
SETTINGS = st.fixed_dictionaries(
    {
        "criterion": st.sampled_from(["gain", "gini", "gain_ratio"]),
        "categorical_split": st.sampled_from(["multiway", "one_vs_rest"]),
        "feature_tie": st.sampled_from(["categorical_first", "leftmost"]),
        "empty_branches": st.sampled_from(["omit", "parent_majority"]),
        "threshold_by": st.sampled_from(["gain", "criterion"]),
        "ratio_denominator": st.sampled_from(["split_info", "parent_entropy"]),
        "max_depth": st.sampled_from([None, None, 2]),
        "min_samples_split": st.sampled_from([2, 2, 5]),
        "min_samples_leaf": st.sampled_from([1, 1, 2]),
    }
)


_OPTIONS = {
    "max_depth": [0, 1, 3],
    "min_samples_split": [4],
    "min_samples_leaf": [2, 3],
    "max_leaves": [1, 2, 4],
    "min_gain": [0.05],
    "min_impurity": [0.3],
    "class_weights": ["balanced", {"a": 2.5}],
    "value_tolerance": [0.3, 1.0],
    "alpha": [0.03],
    "leaf_smoothing": [2],
    "pruned_leaves": [1, 3],
    "pruning_folds": [2],
    "pruning_slack": [0.1],
    "validation": ["share"],
}


@st.composite
def tables(draw):
    rows = draw(st.integers(4, 30))
    kinds = draw(st.lists(st.sampled_from(VALUES), min_size=1, max_size=4))
    columns = {f"x{i}": draw(st.lists(kind, min_size=rows, max_size=rows)) for i, kind in enumerate(kinds)}
    classes = st.sampled_from("abcd"[: draw(st.integers(2, 4))])
    return columns, draw(st.lists(classes, min_size=rows - 2, max_size=rows - 2)) + list("ba")


@st.composite
def orders_for(draw, columns):
    """Some of the columns of words get an order, which also has values that no row has."""
    words = [name for name, values in columns.items() if any(isinstance(value, str) for value in values)]
    return {name: draw(st.permutations("pqrstuv")) for name in words if draw(st.booleans())}


@st.composite
def any_settings(draw):
    """Of every declared setting, about a quarter are changed."""
    chosen = {}
    for name, declared in TreeSettings.declarations().items():
        options = _OPTIONS.get(name) or list(
            getattr(declared, "options", [False, True] * isinstance(declared, BooleanSetting))
        )
        if options and (name == "pruning" or draw(st.integers(0, 3)) == 0):
            chosen[name] = draw(st.sampled_from(options))
    return chosen


@st.composite
def settings_for(draw, defaults):
    """Of any method's declared settings, about a third are changed."""
    chosen = {}
    for name, declared in defaults.declarations().items():
        options = [
            *getattr(declared, "options", [False, True] * isinstance(declared, BooleanSetting)),
            *declared.candidate_values,
        ]
        if isinstance(declared, NameSetting):
            options = ["x0" if declared.is_column else "a"]
        elif isinstance(declared, PerColumnSetting):
            options = [{"x0": option} for option in options]
        if options and draw(st.integers(0, 2)) == 0:
            chosen[name] = draw(st.sampled_from(options))
    return chosen
