"""The rows that are held out to judge a pruning, and how each node does on them."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.split_column import find_split_column, mask_validation_rows
from engine.errors import DataError
from engine.messages import message
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.routing import TreeRouter
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import Tree
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.sampling import stratified_sample


def select_validation_rows(data: Dataset, settings: TreeSettings) -> IntArray:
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


def _marked_rows(data: Dataset) -> IntArray:
    column = data.table.column(data.split_column) if data.split_column else find_split_column(data.table)
    if column is None:
        raise DataError(
            message("No column marks rows as validation or test."),
            message(
                "Add a column with the words train and validation, or hold out a random share of the rows."
            ),
        )
    marked = np.flatnonzero(mask_validation_rows(column) & ~data.table.column(data.schema.target).is_missing)
    given = np.intersect1d(marked, data.rows)
    # In cross-validation the rows that were not given are being tested, and must have no say.
    return given if len(given) or not data.split_column else marked


@dataclass(frozen=True, eq=False)
class NodeLosses:
    """A wrong row loses its class's weight, and a number the square of its error."""

    leaf_loss: FloatArray  # on the rows that reach each node
    stopped_loss: FloatArray  # on those that go no further
    reaching_weight: FloatArray  # their weight

    @classmethod
    def compute(cls, tree: Tree, tested: Dataset) -> "NodeLosses":
        levels = TreeRouter.from_tree(tree, tested.x).iter_levels(
            NodeSamples.at_root(len(tested), tested.weights)
        )
        reaching, resting = (NodeSamples.concatenate(flows) for flows in zip(*levels, strict=True))

        def weights(flow: NodeSamples) -> FloatArray:
            if not tested.schema.classes:
                return flow.effective_weights
            return flow.effective_weights * np.append(tree.class_weights, 1)[tested.y[flow.rows]]

        def losses(flow: NodeSamples) -> FloatArray:
            y = tested.y[flow.rows]
            miss = (
                y != tree.label[flow.node] if tested.schema.classes else np.square(y - tree.value[flow.node])
            )
            return added(flow, miss * weights(flow))

        def added(flow: NodeSamples, amounts: FloatArray) -> FloatArray:
            return np.bincount(flow.node, amounts, len(tree)).astype(np.float64)

        return cls(losses(reaching), losses(resting), added(reaching, weights(reaching)))

    def stump_loss(self, tree: Tree) -> FloatArray:
        """Each inner node's loss if its children were leaves."""
        return self.stopped_loss + tree.sum_over_children(self.leaf_loss)
