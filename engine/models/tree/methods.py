"""ID3, C4.5 and CART are the same grower with different defaults."""

from dataclasses import replace
from functools import partial

from engine.messages import message
from engine.models.base import Method, Preset
from engine.models.tree.help import C45_HELP, CART_HELP, ID3_HELP
from engine.models.tree.model import TreeModel
from engine.models.tree.practical_settings import first_tree_values, practical_tree_values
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


def _build_presets(textbook: TreeSettings, others: dict[str, Preset]) -> dict[str, Preset]:
    return {"textbook": Preset(message("Textbook"), textbook), **others}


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
    practical_values=practical_tree_values,
)
C45 = _tree_method(
    "c45",
    message("C4.5"),
    message("A pruned tree grown by gain ratio, which shares rows with blanks among its branches."),
    _PRUNED_C45,
    frozenset({Task.CLASSIFICATION}),
    presets=_build_presets(_C45, {"j48": Preset(message("Weka’s J48"), _J48)}),
    help=C45_HELP,
    practical_values=practical_tree_values,
)
CART = _tree_method(
    "cart",
    message("CART"),
    message("A tree that always splits in two, grown by the Gini index or, for a number, by squared error."),
    _CART,
    SUPERVISED_TASKS,
    presets=_build_presets(_CART, {"scikit-learn": Preset(message("scikit-learn"), _SCIKIT_LEARN)}),
    help=CART_HELP,
    practical_values=first_tree_values,
)
