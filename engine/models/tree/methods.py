"""ID3, C4.5 and CART are the same grower with different defaults."""

from dataclasses import replace
from functools import partial

from engine.data.column import ColumnKind, ColumnRole
from engine.data.row_counts import kept_rows
from engine.data.table import Table
from engine.messages import message
from engine.models.base import Method, Preset
from engine.models.tree.help import C45_HELP, CART_HELP, ID3_HELP
from engine.models.tree.model import TreeModel
from engine.models.tree.settings import TreeSettings
from engine.preprocessing.schema import SUPERVISED_TASKS, Task

_ID3 = TreeSettings()
_C45 = TreeSettings(criterion="gain_ratio", share_gaps=True)
_PRUNED_C45 = replace(_C45, pruning="pessimistic")
_CART = TreeSettings(criterion="gini", categorical_split="one_vs_rest")
_J48 = replace(
    _PRUNED_C45,
    min_samples_split=4,
    min_samples_leaf=2,
    pruning_slack=0.1,
    feature_tie="leftmost",
    empty_branches="parent_majority",
    threshold_at="value",
    value_tolerance=1e-5,
    split_without_gain=False,
    collapse_unhelpful=True,
    average_gain=True,
    threshold_penalty=True,
    least_side=True,
)
_SCIKIT_LEARN = replace(_CART, feature_tie="leftmost", choose_by="alpha", cost="impurity")
_MAX_LEAVES = 24
_MIN_LEAF_ROWS = 5
_MIN_LEAF_SHARE = 0.005  # of the rows


def _build_presets(textbook: TreeSettings, others: dict[str, Preset]) -> dict[str, Preset]:
    return {"textbook": Preset(message("Textbook"), textbook), **others}


def _practical_values(table: Table) -> dict[str, object]:
    """Return limits that leave enough rows behind each leaf for its shares to be taken as probabilities."""
    return {
        "min_samples_split": 2 * _practical_leaf_rows(table),
        "leaf_smoothing": 2,  # with two classes, this is Laplace's rule
        "pruning": "best_size",
        "pruning_folds": 5,
        "threshold_at": "rounded",
    }


def _practical_cart_values(table: Table) -> dict[str, object]:
    """Return the settings of a table's first tree, which is small enough to read and ranks the rows well."""
    # A small tree cannot take hundreds of categories one at a time, so it needs subsets of them. Beside other
    # inputs it does better without, since such subsets win splits by chance.
    has_only_many_categories = all(
        column.kind is ColumnKind.CATEGORY and len(column.categories) > _MAX_LEAVES
        for column in table.columns_with_role(ColumnRole.INPUT)
    )
    return {
        **_practical_values(table),
        "criterion": "gain",
        "categorical_split": "subsets" if has_only_many_categories else _CART.categorical_split,
        "max_leaves": _MAX_LEAVES,
        "min_samples_split": _CART.min_samples_split,
        "min_samples_leaf": _practical_leaf_rows(table),
    }


def _practical_leaf_rows(table: Table) -> int:
    return max(_MIN_LEAF_ROWS, round(_MIN_LEAF_SHARE * len(kept_rows(table))))


_tree_method = partial(
    Method,
    fit_function=TreeModel.fit,
    restore=TreeModel.restore,
    is_textbook_when_named=True,
    relative_cost=lambda n_rows: 20,
)

ID3 = _tree_method(
    "id3",
    message("ID3"),
    message("A tree with a branch for each category, grown by information gain."),
    _ID3,
    frozenset({Task.CLASSIFICATION}),
    presets=_build_presets(_ID3, {}),
    help=ID3_HELP,
    practical_values=_practical_values,
)
C45 = _tree_method(
    "c45",
    message("C4.5"),
    message("A pruned tree grown by gain ratio, which shares rows with blanks among its branches."),
    _PRUNED_C45,
    frozenset({Task.CLASSIFICATION}),
    presets=_build_presets(_C45, {"j48": Preset(message("Weka’s J48"), _J48)}),
    help=C45_HELP,
    practical_values=_practical_values,
)
CART = _tree_method(
    "cart",
    message("CART"),
    message("A tree that always splits in two, grown by the Gini index or, for a number, by squared error."),
    _CART,
    SUPERVISED_TASKS,
    presets=_build_presets(_CART, {"scikit-learn": Preset(message("scikit-learn"), _SCIKIT_LEARN)}),
    help=CART_HELP,
    practical_values=_practical_cart_values,
)
