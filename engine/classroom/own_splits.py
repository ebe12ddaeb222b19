"""Growing an exercise's tree again with a split that the student chose."""

import re
from contextlib import suppress

from engine.classroom.arithmetic import parse_answer
from engine.classroom.exercise import build_exercises
from engine.classroom.node_list import NodeList
from engine.data.parsing import name_key
from engine.errors import DataError
from engine.models.mixins import unpruned_model
from engine.models.node_choices import ManualSplit, SplitAlternative

_SIGNS = "≤<≥>≠=∈∉"
_CATEGORY_SEPARATORS = re.compile(r"[,、;/{}或]|\bor\b")


def regrow(nodes: NodeList, node: int, option: int | None, branch: str = "") -> NodeList:
    """Return the tree in which a node is split as one of `NodeList.decision_options` says.

    `branch` is a text such as “≤ 30” or “diet = light”. Without one, the feature's best split is taken. If
    the node cannot be split in that way, or already is, `nodes` itself is returned.
    """
    exercise = nodes.exercise
    names = exercise.model.data.schema.feature_names
    if option is None or option >= len(names):
        return nodes
    model = unpruned_model(exercise.model) or exercise.model
    choices = model.tree.choices_at(node) if model.tree else None
    if choices is None or choices.current_split is None:
        return nodes
    if choices.current_split.column == names[option] and not branch:
        return nodes
    for alternative in choices.alternatives():
        if alternative.best_split.column != names[option]:
            continue
        split = _read_split(branch, alternative)
        with suppress(DataError):  # the split parts no rows, or its tree is too long for an exercise
            choices.preview(split)
            if split != choices.current_split:
                settings = choices.with_split(split).with_values({"pruning": "none"})
                regrown = build_exercises(model.method.fit(model.data, settings))[0]
                return NodeList(regrown, regrown.questions(on_paper=True))
    return nodes


def branch_key(text: str) -> str:
    """Return one key for “sunny” and “outlook = sunny”, or for “≤ 2.5” and “age <= 2.5”."""
    key = name_key(text).replace("<=", "≤").replace(">=", "≥").replace("!=", "≠").replace("<>", "≠")
    start = max(map(key.rfind, _SIGNS))
    return key[max(start, 0) :].removeprefix("=")


def _read_split(branch: str, alternative: SplitAlternative) -> ManualSplit:
    """Return the two-way split that has this text on a branch, or else the feature's best split."""
    best = alternative.best_split
    if best.threshold is not None:
        threshold = parse_answer(branch_key(branch).lstrip(_SIGNS))
        return best if threshold is None else ManualSplit(best.column, threshold)
    named = {branch_key(name).lstrip(_SIGNS) for name in _CATEGORY_SEPARATORS.split(branch)}
    categories = alternative.categories
    values = tuple(category for category in categories if name_key(category) in named)
    if not values or (alternative.is_ordinal and values != categories[: len(values)]):
        return best
    return ManualSplit(best.column, values=values)
