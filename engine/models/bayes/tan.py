"""Tree-augmented naive Bayes: each input depends on the class, and on one other input."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.errors import DataError
from engine.formatting import format_rounded
from engine.messages import Message, message, quote_names
from engine.models.base import Method, Model
from engine.models.bayes.base import USE_LAPLACE_SMOOTHING, BayesModel, LikelihoodFactor
from engine.models.bayes.categorical import CategoricalLikelihood, count_levels
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.models.bayes.help import TAN_HELP
from engine.models.bayes.settings import TanSettings
from engine.models.bayes.structure_learning import (
    conditional_mutual_information,
    find_bin_edges,
    maximum_spanning_tree,
)
from engine.models.common.case import Case
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.settings import compute_priors
from engine.models.common.step_parts import (
    CLASS_HEADING,
    class_condition,
    labelled_row_conditions,
    lazy_grid,
    make_count,
)
from engine.models.mixins import GraphMixin
from engine.preprocessing.dataset import Dataset, vocabulary_note
from engine.progress import Progress, sub_progress
from engine.saved_arrays import Saved
from engine.working.expr import (
    Either,
    Indicator,
    Log,
    Number,
    Product,
    Ratio,
    Reduction,
    Result,
    Vector,
    given_result,
)
from engine.working.notation import TextRun, function_call, operator, text_run, variable
from engine.working.step import Formula, LabelledTree, Step, StepBlock, StepCell

_MOST_LEVELS, _MOST_COUNTS = 3000, 20_000_000
_MOST_INPUTS_DRAWN, _MOST_TERMS = 64, 200
_INFORMATION = message("Information")


def _inputs(data: Dataset, edges: FloatArray) -> list[DiscreteFeature]:
    """Those that vary."""
    lines = enumerate(zip(data.schema.features, edges, strict=True))
    return [
        each
        for place, (feature, own) in lines
        if len(each := DiscreteFeature(place, feature, own[~np.isnan(own)])) > 1
    ]


def _edges(data: Dataset, bands: int) -> FloatArray:
    edges = np.full((len(data.x), bands - 1), np.nan)
    for line, feature, values in zip(edges, data.schema.features, data.x, strict=True):
        if feature.is_numeric:
            own = np.zeros(1) if feature.is_word_count else find_bin_edges(values, bands)
            line[: len(own)] = own
    return edges


@dataclass(frozen=True, eq=False, repr=False)
class TreeAugmentedNaiveBayes(GraphMixin, BayesModel):
    settings: TanSettings
    bin_edges: Annotated[FloatArray, Saved("edges")]  # features × edges, padded with NaN
    mutual_information: Annotated[
        FloatArray, Saved("information")
    ]  # this and the next two are by place in `inputs`
    join_order: Annotated[IntArray, Saved("order")]
    parents: Annotated[IntArray, Saved("parent")]

    @classmethod
    def train(cls, method: Method, data: Dataset, settings: TanSettings, progress: Progress) -> Model:
        inputs = _inputs(data, edges := _edges(data, settings.bins))
        sizes, names = np.array([len(each) for each in inputs]), [each.feature.name for each in inputs]
        if sizes.sum() > _MOST_LEVELS or sizes.sum() * sizes.max() * len(data.schema.classes) > _MOST_COUNTS:
            raise DataError(
                message(
                    "The inputs have {n} values in all, too many to be counted in pairs.", n=int(sizes.sum())
                ),
                message("Ignore some, such as “{name}”, or use naive Bayes.", name=names[sizes.argmax()]),
            )
        if settings.root and settings.root not in names:
            raise DataError(
                message("The root “{name}” is not an input that varies.", name=settings.root),
                message("Choose another root in the model’s settings."),
            )
        information = conditional_mutual_information(data, inputs, sub_progress(progress, 0.1, 1))
        tree = maximum_spanning_tree(information, names.index(settings.root) if settings.root else 0)
        return cls(method, settings, data, compute_priors(data, settings.priors), edges, information, *tree)

    @cached_property
    def discrete_features(self) -> list[DiscreteFeature]:
        return _inputs(self.data, self.bin_edges)

    @cached_property
    def likelihoods(self) -> list[CategoricalLikelihood]:
        parents = (None if above < 0 else self.discrete_features[above] for above in self.parents)
        return [
            CategoricalLikelihood(
                self.data, levels, count_levels(self.data, levels, parent), self.settings.alpha, parent
            )
            for levels, parent in zip(self.discrete_features, parents, strict=True)
        ]

    def add_log_likelihoods(self, x: FloatArray, logs: FloatArray, zeros: FloatArray) -> None:
        for table in self.likelihoods:
            table.add_log_likelihoods(x, logs, zeros)

    def bin_edges_for(self, place: int) -> FloatArray:
        return self.bin_edges[place][~np.isnan(self.bin_edges[place])]

    def factors(self, case: Case, place: int) -> list[LikelihoodFactor]:
        return [self.likelihoods[at].factor(case, place) for at in self.join_order]

    def _name(self, at: int) -> str:
        return self.discrete_features[at].feature.name

    def graph(self) -> LabelledTree:
        drawn = self.join_order[:_MOST_INPUTS_DRAWN].tolist()
        meaning = message(
            "The network. An arrow leads to each input from the class, and from one other input."
        )
        if len(self.join_order) > len(drawn):
            meaning = message(
                "The first {n} inputs to join the network, each with an arrow from its parent.", n=len(drawn)
            )
        return LabelledTree(
            [self._name(at) for at in drawn],
            [-1, *(drawn.index(self.parents[at]) for at in drawn[1:])],
            ["", *(format_rounded(self.mutual_information[at, self.parents[at]], 3) for at in drawn[1:])],
            meaning,
            hub=self.data.schema.target,
        )

    def training_steps(self) -> StepBuilders:
        pairs = [self._information_step, self._network_step] * (len(self.discrete_features) > 1)
        return [
            self._first_step,
            *pairs,
            *(partial(self._table_step, nth) for nth in range(len(self.join_order))),
        ]

    def _first_step(self) -> Step:
        features, used = self.data.schema.features, {each.feature_index for each in self.discrete_features}
        said = list(map(vocabulary_note, self.data.schema.text_inputs))
        if banded := [
            each.feature.name
            for each in self.discrete_features
            if each.feature.is_numeric and not each.feature.is_word_count
        ]:
            said.append(
                message(
                    "These are cut into up to {n} bands with about as many rows each: {names}.",
                    n=self.settings.bins,
                    names=quote_names(banded),
                )
            )
        if unused := [feature.name for place, feature in enumerate(features) if place not in used]:
            said.append(message("These never vary, and are left out: {names}.", names=quote_names(unused)))
        if np.isnan(self.data.x).any():
            said.append(
                message(
                    "A blank is not counted. Where an input’s parent is blank, it depends on the class alone."
                )
            )
        return self.priors_step(*said)

    @cached_property
    def _pairs(self) -> IntArray:
        """The strongest first."""
        pairs = np.array(np.triu_indices(len(self.discrete_features), 1)).T
        return pairs[np.argsort(-self.mutual_information[pairs[:, 0], pairs[:, 1]].round(11), kind="stable")]

    def _between(self, first: int, second: int) -> Result:
        first, second = sorted((first, second))
        return given_result(f"information{first}/{second}", (), self.mutual_information[first, second])

    def _information_step(self) -> Step:
        def line(at: int) -> list[StepCell]:
            first, second = self._pairs[at].tolist()
            return [self._name(first), self._name(second), self._between(first, second)]

        blocks = (
            message(
                "The conditional mutual information says, in bits, how much one input "
                "tells of another once the class is known."
            ),
            *self._information_sum(*(self.discrete_features[at] for at in self._pairs[0])),
            message("The same for every pair:"),
            lazy_grid([message("Input"), message("Other input"), _INFORMATION], len(self._pairs), line),
        )
        return Step(message("Conditional mutual information"), blocks)

    def _information_sum(self, one: DiscreteFeature, other: DiscreteFeature) -> list[StepBlock]:
        joint = count_levels(self.data, one, other)[:, :-1]
        cells = np.argwhere(joint.transpose(2, 0, 1)).tolist()
        if not 0 < len(cells) <= _MOST_TERMS:
            return []
        size = make_count(
            "pair size",
            joint.sum(),
            *labelled_row_conditions(self.data),
            one.known_condition,
            other.known_condition,
        )

        def counts(place: int, x: int, y: int) -> list[Result]:
            found = [
                ("xyc", f"{x}/{y}", joint[x, y, place], (*one.conditions(x), *other.conditions(y))),
                ("c", "", joint[..., place].sum(), (one.known_condition, other.known_condition)),
                ("xc", f"{x}", joint[x, :, place].sum(), (*one.conditions(x), other.known_condition)),
                ("yc", f"{y}", joint[:, y, place].sum(), (one.known_condition, *other.conditions(y))),
            ]
            return [
                replace(
                    make_count(
                        f"pair {below}{key}/{place}", value, class_condition(self.data, place), *tests
                    ),
                    symbol=(variable("n", below),),
                )
                for below, key, value, tests in found
            ]

        def term(at: int) -> Result:
            both, own, first, second = counts(*cells[at])
            bits = Product(Ratio(both, size), Log(Ratio(Product(both, own), Product(first, second))))
            return Result(
                f"pair term{at}",
                (variable("t", str(at + 1)),),
                Either(Indicator(both, ">", Number(0)), bits, Number(0)),
            )

        def line(at: int) -> list[StepCell]:
            place, x, y = cells[at]
            return [
                self.classes[place],
                one.level_label(x),
                other.level_label(y),
                counts(place, x, y)[0],
                terms[at],
            ]

        terms = list(map(term, range(len(cells))))
        symbol = function_call(
            "I",
            text_run(one.feature.name),
            TextRun("; "),
            text_run(other.feature.name),
            operator("|"),
            text_run(self.data.schema.target),
        )
        return [
            message("For the strongest pair, each combination of values that occurs gives a term t."),
            Formula(terms[0]),
            lazy_grid([CLASS_HEADING, one.feature.name, other.feature.name, "n", "t"], len(cells), line),
            Formula(
                Result(
                    "pair information",
                    symbol,
                    Reduction(Vector.from_results("pair terms", (variable("t", "i"),), terms)),
                )
            ),
        ]

    def _network_step(self) -> Step:
        def line(nth: int) -> list[StepCell]:
            above = int(self.parents[at := int(self.join_order[nth + 1])])
            return [self._name(at), self._name(above), self._between(at, above)]

        how = message(
            "The tree starts at “{root}”. Again and again, the input with the "
            "strongest link to the tree joins it. "
            "That gives the tree with the most information in all.",
            root=self._name(self.join_order[0]),
        )
        grid = lazy_grid([message("Joins"), message("Parent"), _INFORMATION], len(self.join_order) - 1, line)
        return Step(message("The network"), (how, grid), graph=self.graph())

    def _table_step(self, nth: int) -> Step:
        table = self.likelihoods[self.join_order[nth]]
        name = table.levels.feature.name
        title: Message = (
            message("“{name}”, given the class and “{parent}”", name=name, parent=table.parent.feature.name)
            if table.parent
            else message("“{name}”, given the class", name=name)
        )
        return Step(
            title,
            tuple(table.training_blocks()),
            buttons=(USE_LAPLACE_SMOOTHING,) * table.has_zeros,
            graph=replace(self.graph(), current=nth),
        )

    def to_json(self) -> dict[str, object]:
        parents = {
            self._name(at): None if above < 0 else self._name(above) for at, above in enumerate(self.parents)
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
