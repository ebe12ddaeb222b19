"""Tree-augmented naive Bayes (TAN): each feature depends on the class, and on at most one other feature."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated, ClassVar

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.errors import DataError
from engine.formatting import format_rounded
from engine.messages import message, quote_names
from engine.models.base import Method, Model
from engine.models.bayes.base import BayesModel
from engine.models.bayes.binning import discretise_features, fit_bin_edges
from engine.models.bayes.categorical import CategoricalLikelihood, count_levels
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.models.bayes.help import TAN_HELP
from engine.models.bayes.likelihood import LikelihoodFactor
from engine.models.bayes.settings import TanSettings, laplace_smoothing_button
from engine.models.bayes.structure_learning import conditional_mutual_information, maximum_spanning_tree
from engine.models.bayes.structure_steps import StructureSteps
from engine.models.common.case import Case
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.settings import compute_priors
from engine.models.mixins import GraphMixin
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.dataset_notes import vocabulary_note
from engine.progress import Progress, sub_progress
from engine.saved_arrays import Saved
from engine.working.step import LabelledTree, Step

_MAX_LEVELS = 3000  # of all features together
_MAX_TABLE_CELLS = 20_000_000  # of all conditional probability tables together
_MAX_NODES_DRAWN = 64


def _require_few_levels(features: list[DiscreteFeature], n_classes: int) -> None:
    """Raise DataError if the features have too many levels for their pairs to be counted in memory."""
    level_counts = np.array([len(feature) for feature in features])
    n_levels = int(level_counts.sum())
    if n_levels > _MAX_LEVELS or n_levels * level_counts.max() * n_classes > _MAX_TABLE_CELLS:
        largest = features[level_counts.argmax()]
        raise DataError(
            message("The inputs have {n} values in all, too many to be counted in pairs.", n=n_levels),
            message("Ignore some, such as “{name}”, or use naive Bayes.", name=largest.name),
        )


def _find_root(features: list[DiscreteFeature], root_name: str) -> int:
    """Return the index of the named feature, or 0 for an empty name. Raise DataError if there is none."""
    if not root_name:
        return 0
    names = [feature.name for feature in features]
    if root_name not in names:
        raise DataError(
            message("The root “{name}” is not an input that varies.", name=root_name),
            message("Choose another root in the model’s settings."),
        )
    return names.index(root_name)


@dataclass(frozen=True, eq=False, repr=False)
class TreeAugmentedNaiveBayes(GraphMixin, BayesModel):
    """A Bayes classifier whose features form a tree. A node is an index into `discrete_features`."""

    SQUARES_INPUTS: ClassVar = False
    settings: TanSettings
    bin_edges: Annotated[FloatArray, Saved("edges")]  # features × edges, padded with NaN
    mutual_information: Annotated[FloatArray, Saved("information")]  # nodes × nodes, in bits
    join_order: Annotated[IntArray, Saved("order")]  # the nodes as they joined the tree, root first
    parents: Annotated[IntArray, Saved("parent")]  # of each node; -1 for the root

    @classmethod
    def train(cls, method: Method, data: Dataset, settings: TanSettings, progress: Progress) -> Model:
        bin_edges = fit_bin_edges(data, settings.bins)
        features = discretise_features(data, bin_edges)
        _require_few_levels(features, len(data.schema.classes))
        root = _find_root(features, settings.root)
        information = conditional_mutual_information(data, features, sub_progress(progress, 0.1, 1))
        join_order, parents = maximum_spanning_tree(information, root)
        priors = compute_priors(data, settings.priors)
        return cls(method, settings, data, priors, bin_edges, information, join_order, parents)

    @cached_property
    def discrete_features(self) -> list[DiscreteFeature]:
        """The features in the network, which are those with more than one level."""
        return discretise_features(self.data, self.bin_edges)

    @cached_property
    def likelihoods(self) -> list[CategoricalLikelihood]:
        """The conditional probability table of each node."""
        likelihoods = []
        for feature, parent_node in zip(self.discrete_features, self.parents, strict=True):
            parent = None if parent_node < 0 else self.discrete_features[parent_node]
            counts = count_levels(self.data, feature, parent)
            likelihoods.append(CategoricalLikelihood(self.data, feature, counts, self.settings.alpha, parent))
        return likelihoods

    def add_log_likelihoods(self, x: FloatArray, log_joint: FloatArray, n_zeros: FloatArray) -> None:
        for likelihood in self.likelihoods:
            likelihood.add_log_likelihoods(x, log_joint, n_zeros)

    def bin_edges_for(self, feature_index: int) -> FloatArray:
        edges = self.bin_edges[feature_index]
        return edges[~np.isnan(edges)]

    def factors(self, case: Case, class_index: int) -> list[LikelihoodFactor]:
        return [self.likelihoods[node].factor(case, class_index) for node in self.join_order]

    def _node_name(self, node: int) -> str:
        return self.discrete_features[node].name

    def graph(self) -> LabelledTree:
        nodes = self.join_order[:_MAX_NODES_DRAWN].tolist()
        if len(nodes) < len(self.join_order):
            description = message(
                "The first {n} inputs to join the network, each with an arrow from its parent.", n=len(nodes)
            )
        else:
            description = message(
                "The network. An arrow leads to each input from the class, and from one other input."
            )
        # The root comes first, and has no parent.
        parent_indices = [-1]
        edge_labels = [""]
        for node in nodes[1:]:
            parent = self.parents[node]
            parent_indices.append(nodes.index(parent))
            edge_labels.append(format_rounded(self.mutual_information[node, parent], 3))
        names = [self._node_name(node) for node in nodes]
        return LabelledTree(names, parent_indices, edge_labels, description, hub=self.data.schema.target)

    def training_steps(self) -> StepBuilders:
        builders: list[Callable[[], Step]] = [self._opening_step]
        if len(self.discrete_features) > 1:
            steps = StructureSteps(self.data, self.discrete_features, self.mutual_information)
            builders.append(steps.information_step)
            builders.append(lambda: steps.network_step(self.join_order, self.parents, self.graph()))
        builders += [partial(self._table_step, index) for index in range(len(self.join_order))]
        return builders

    def _opening_step(self) -> Step:
        """Return the step that says which features are binned or left out, and works out the priors."""
        notes = list(map(vocabulary_note, self.data.schema.text_inputs))
        binned_names = [
            feature.name
            for feature in self.discrete_features
            if feature.original.is_numeric and not feature.original.is_word_count
        ]
        if binned_names:
            notes.append(
                message(
                    "These are cut into up to {n} bands with about as many rows each: {names}.",
                    n=self.settings.bins,
                    names=quote_names(binned_names),
                )
            )
        used_indices = {feature.feature_index for feature in self.discrete_features}
        constant_names = [
            feature.name
            for feature_index, feature in enumerate(self.data.schema.features)
            if feature_index not in used_indices
        ]
        if constant_names:
            notes.append(
                message("These never vary, and are left out: {names}.", names=quote_names(constant_names))
            )
        if np.isnan(self.data.x).any():
            notes.append(
                message(
                    "A blank is not counted. Where an input’s parent is blank, it depends on the class alone."
                )
            )
        return self.priors_step(*notes)

    def _table_step(self, index: int) -> Step:
        """Return the step with the conditional probability table of the node at `index` in `join_order`."""
        likelihood = self.likelihoods[self.join_order[index]]
        name = likelihood.feature.name
        if likelihood.parent:
            title = message(
                "“{name}”, given the class and “{parent}”", name=name, parent=likelihood.parent.name
            )
        else:
            title = message("“{name}”, given the class", name=name)
        return Step(
            title,
            tuple(likelihood.training_blocks()),
            buttons=(laplace_smoothing_button(self.settings),) if likelihood.has_zeros else (),
            graph=replace(self.graph(), current=index),
        )

    def to_json(self) -> dict[str, object]:
        parents = {
            self._node_name(node): None if parent < 0 else self._node_name(parent)
            for node, parent in enumerate(self.parents)
        }
        return {"priors": self.priors.tolist(), "parents": parents}


TAN = TreeAugmentedNaiveBayes.build_method(
    "tan",
    message("Bayes net (TAN)"),
    message("Tree-augmented naive Bayes: each input depends on the class and on one other input."),
    TanSettings(),
    TanSettings(),
    help=TAN_HELP,
)
