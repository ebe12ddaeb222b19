"""The rows that are held out to judge a pruning, and how each node does on them."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.messages import message
from engine.methods.trees.flow import Flow
from engine.methods.trees.routing import Router
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.tree import Tree
from engine.sampling.folds import stratified_sample
from engine.table.marks import is_validation, marks_column


def validation_rows(data: Dataset, settings: TreeSettings) -> Ints:
    """As places in the table."""
    if settings.validation == "marked":
        rows = _marked_rows(data)
    else:
        share = min(max(settings.validation_share * len(data), 1), len(data) - 1) / len(data)
        rows = data.rows[stratified_sample(data.strata, share, data.seed)]
    if not len(rows) or np.isin(data.rows, rows).all():
        raise DataError(
            message("This pruning needs some rows to grow the tree on, and others to judge it by."),
            message("Add rows, mark some as train and some as validation, or choose another pruning."),
        )
    return rows


def _marked_rows(data: Dataset) -> Ints:
    column = data.table.column(data.marks) if data.marks else marks_column(data.table)
    if column is None:
        raise DataError(
            message("No column marks rows as validation or test."),
            message(
                "Add a column with the words train and validation, or hold out a random share of the rows."
            ),
        )
    marked = np.flatnonzero(is_validation(column) & ~data.table.column(data.schema.target).gaps)
    given = np.intersect1d(marked, data.rows)
    # In cross-validation the rows that were not given are being tested, and must have no say.
    return given if len(given) or not data.marks else marked


@dataclass(frozen=True, eq=False)
class Losses:
    """A wrong row loses its class's weight, and a number the square of its error."""

    as_leaf: Floats  # on the rows that reach each node
    at_rest: Floats  # on those that go no further
    reaching: Floats  # their weight

    @classmethod
    def of(cls, tree: Tree, tested: Dataset) -> "Losses":
        levels = Router.of(tree, tested.x).levels(Flow.at_root(len(tested), tested.weights))
        reaching, resting = (Flow.joined(flows) for flows in zip(*levels, strict=True))

        def weights(flow: Flow) -> Floats:
            if not tested.schema.classes:
                return flow.amounts
            return flow.amounts * np.append(tree.class_weights, 1)[tested.y[flow.rows]]

        def losses(flow: Flow) -> Floats:
            y = tested.y[flow.rows]
            miss = (
                y != tree.label[flow.node] if tested.schema.classes else np.square(y - tree.value[flow.node])
            )
            return added(flow, miss * weights(flow))

        def added(flow: Flow, amounts: Floats) -> Floats:
            return np.bincount(flow.node, amounts, len(tree)).astype(np.float64)

        return cls(losses(reaching), losses(resting), added(reaching, weights(reaching)))

    def with_leaves_below(self, tree: Tree) -> Floats:
        """Each inner node's loss if its children were leaves."""
        return self.at_rest + tree.of_children(self.as_leaf)
