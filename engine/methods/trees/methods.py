"""ID3, C4.5 and CART are the same grower with different defaults."""

from dataclasses import replace
from functools import partial

from engine.features.schema import ANY_TARGET, Task
from engine.messages import message
from engine.methods.model import Method, Preset
from engine.methods.trees.model import TreeModel
from engine.methods.trees.primers import C45_PRIMER, CART_PRIMER, ID3_PRIMER
from engine.methods.trees.settings import TreeSettings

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
    split_without_gain=False,
    collapse_unhelpful=True,
    average_gain=True,
    threshold_penalty=True,
    least_side=True,
)
_SCIKIT_LEARN = replace(_CART, feature_tie="leftmost", choose_by="alpha", cost="impurity")


def _presets(textbook: TreeSettings, others: dict[str, Preset]) -> dict[str, Preset]:
    return {"textbook": Preset(message("Textbook"), textbook), **others}


_tree = partial(Method, fitter=TreeModel.fit, restore=TreeModel.restore)

ID3 = _tree(
    "id3",
    message("ID3"),
    message("A tree with a branch for each category, grown by information gain."),
    _ID3,
    frozenset({Task.CLASSES}),
    presets=_presets(_ID3, {}),
    primer=ID3_PRIMER,
)
C45 = _tree(
    "c45",
    message("C4.5"),
    message("A pruned tree grown by gain ratio, which shares rows with blanks among its branches."),
    _PRUNED_C45,
    frozenset({Task.CLASSES}),
    presets=_presets(_C45, {"j48": Preset(message("Weka’s J48"), _J48)}),
    primer=C45_PRIMER,
)
CART = _tree(
    "cart",
    message("CART"),
    message("A tree that always splits in two, grown by the Gini index or, for a number, by squared error."),
    _CART,
    ANY_TARGET,
    presets=_presets(_CART, {"scikit-learn": Preset(message("scikit-learn"), _SCIKIT_LEARN)}),
    primer=CART_PRIMER,
)
