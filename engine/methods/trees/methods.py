"""ID3 and CART are the same grower with different defaults."""

from engine.features.dataset import Dataset
from engine.messages import message
from engine.methods.model import Arrays, Method, Task
from engine.methods.trees.grower import grow
from engine.methods.trees.model import TreeModel
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.tree import Tree
from engine.progress import Progress


def _fit(method: Method, data: Dataset, settings: TreeSettings, progress: Progress) -> TreeModel:
    return TreeModel(method, settings, data, grow(data, settings, progress))


def _restore(method: Method, data: Dataset, settings: TreeSettings, arrays: Arrays) -> TreeModel:
    tree = Tree(**arrays)
    if not tree.is_sound(len(data.schema.features), len(data.schema.classes)):
        raise ValueError("These arrays are not a tree for this table.")
    return TreeModel(method, settings, data, tree)


ID3 = Method(
    "id3",
    message("ID3"),
    message("A tree with a branch for each category, grown by information gain."),
    TreeSettings(),
    frozenset({Task.CLASSES}),
    _fit,
    _restore,
)
CART = Method(
    "cart",
    message("CART"),
    message("A tree that always splits in two, grown by the Gini index."),
    TreeSettings(criterion="gini", categorical_split="one_vs_rest"),
    frozenset({Task.CLASSES}),
    _fit,
    _restore,
)
