"""Tree-augmented naive Bayes: each input depends on the class, and on one other input."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import Floats, Ints
from engine.digits import rounded
from engine.errors import DataError
from engine.features.dataset import Dataset, note_on_words
from engine.messages import Message, message, quoted
from engine.methods.bayes.counted import Counted, tally
from engine.methods.bayes.levels import Levels
from engine.methods.bayes.network import band_edges, heaviest_tree, mutual_information
from engine.methods.bayes.primers import TAN_PRIMER
from engine.methods.bayes.product import LAPLACE, BayesModel, Factor
from engine.methods.bayes.settings import TanSettings
from engine.methods.common.case import Case
from engine.methods.common.model import Steps
from engine.methods.common.settings import priors_of
from engine.methods.common.sums import CLASS, count, lazy_grid, of_class, rows_with_answers
from engine.methods.mixins import GraphMixin
from engine.methods.model import Method, Model
from engine.progress import Progress, part
from engine.saved_arrays import Saved
from engine.working.expr import Either, Holds, Log, Number, Over, Product, Ratio, Result, Vector, given
from engine.working.notation import Run, call, operator, variable, words
from engine.working.step import Block, Cell, Formula, Graph, Step

_MOST_LEVELS, _MOST_COUNTS = 3000, 20_000_000
_MOST_INPUTS_DRAWN, _MOST_TERMS = 64, 200
_INFORMATION = message("Information")


def _inputs(data: Dataset, edges: Floats) -> list[Levels]:
    """Those that vary."""
    lines = enumerate(zip(data.schema.features, edges, strict=True))
    return [
        each
        for place, (feature, own) in lines
        if len(each := Levels(place, feature, own[~np.isnan(own)])) > 1
    ]


def _edges(data: Dataset, bands: int) -> Floats:
    edges = np.full((len(data.x), bands - 1), np.nan)
    for line, feature, values in zip(edges, data.schema.features, data.x, strict=True):
        if feature.is_number:
            own = np.zeros(1) if feature.is_word else band_edges(values, bands)
            line[: len(own)] = own
    return edges


@dataclass(frozen=True, eq=False, repr=False)
class Tan(GraphMixin, BayesModel):
    settings: TanSettings
    edges: Annotated[Floats, Saved("edges")]  # features × edges, padded with NaN
    information: Annotated[Floats, Saved("information")]  # this and the next two are by place in `inputs`
    order: Annotated[Ints, Saved("order")]
    parent: Annotated[Ints, Saved("parent")]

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
        information = mutual_information(data, inputs, part(progress, 0.1, 1))
        tree = heaviest_tree(information, names.index(settings.root) if settings.root else 0)
        return cls(method, settings, data, priors_of(data, settings.priors), edges, information, *tree)

    @cached_property
    def inputs(self) -> list[Levels]:
        return _inputs(self.data, self.edges)

    @cached_property
    def tables(self) -> list[Counted]:
        parents = (None if above < 0 else self.inputs[above] for above in self.parent)
        return [
            Counted(self.data, levels, tally(self.data, levels, parent), self.settings.alpha, parent)
            for levels, parent in zip(self.inputs, parents, strict=True)
        ]

    def multiply(self, x: Floats, logs: Floats, zeros: Floats) -> None:
        for table in self.tables:
            table.multiply(x, logs, zeros)

    def jumps(self, place: int) -> Floats:
        return self.edges[place][~np.isnan(self.edges[place])]

    def factors(self, case: Case, place: int) -> list[Factor]:
        return [self.tables[at].factor(case, place) for at in self.order]

    def _name(self, at: int) -> str:
        return self.inputs[at].feature.name

    def graph(self) -> Graph:
        drawn = self.order[:_MOST_INPUTS_DRAWN].tolist()
        meaning = message(
            "The network. An arrow leads to each input from the class, and from one other input."
        )
        if len(self.order) > len(drawn):
            meaning = message(
                "The first {n} inputs to join the network, each with an arrow from its parent.", n=len(drawn)
            )
        return Graph(
            [self._name(at) for at in drawn],
            [-1, *(drawn.index(self.parent[at]) for at in drawn[1:])],
            ["", *(rounded(self.information[at, self.parent[at]], 3) for at in drawn[1:])],
            meaning,
            hub=self.data.schema.target,
        )

    def training_steps(self) -> Steps:
        pairs = [self._information_step, self._network_step] * (len(self.inputs) > 1)
        return [self._first_step, *pairs, *(partial(self._table_step, nth) for nth in range(len(self.order)))]

    def _first_step(self) -> Step:
        features, used = self.data.schema.features, {each.place for each in self.inputs}
        said = list(map(note_on_words, self.data.schema.texts))
        if banded := [
            each.feature.name for each in self.inputs if each.feature.is_number and not each.feature.is_word
        ]:
            said.append(
                message(
                    "These are cut into up to {n} bands with about as many rows each: {names}.",
                    n=self.settings.bins,
                    names=quoted(banded),
                )
            )
        if unused := [feature.name for place, feature in enumerate(features) if place not in used]:
            said.append(message("These never vary, and are left out: {names}.", names=quoted(unused)))
        if np.isnan(self.data.x).any():
            said.append(
                message(
                    "A blank is not counted. Where an input’s parent is blank, it depends on the class alone."
                )
            )
        return self.priors_step(*said)

    @cached_property
    def _pairs(self) -> Ints:
        """The strongest first."""
        pairs = np.array(np.triu_indices(len(self.inputs), 1)).T
        return pairs[np.argsort(-self.information[pairs[:, 0], pairs[:, 1]].round(11), kind="stable")]

    def _between(self, first: int, second: int) -> Result:
        first, second = sorted((first, second))
        return given(f"information{first}/{second}", (), self.information[first, second])

    def _information_step(self) -> Step:
        def line(at: int) -> list[Cell]:
            first, second = self._pairs[at].tolist()
            return [self._name(first), self._name(second), self._between(first, second)]

        blocks = (
            message(
                "The conditional mutual information says, in bits, how much one input "
                "tells of another once the class is known."
            ),
            *self._information_sum(*(self.inputs[at] for at in self._pairs[0])),
            message("The same for every pair:"),
            lazy_grid([message("Input"), message("Other input"), _INFORMATION], len(self._pairs), line),
        )
        return Step(message("Conditional mutual information"), blocks)

    def _information_sum(self, one: Levels, other: Levels) -> list[Block]:
        joint = tally(self.data, one, other)[:, :-1]
        cells = np.argwhere(joint.transpose(2, 0, 1)).tolist()
        if not 0 < len(cells) <= _MOST_TERMS:
            return []
        size = count("pair size", joint.sum(), *rows_with_answers(self.data), one.is_known, other.is_known)

        def counts(place: int, x: int, y: int) -> list[Result]:
            found = [
                ("xyc", f"{x}/{y}", joint[x, y, place], (*one.conditions(x), *other.conditions(y))),
                ("c", "", joint[..., place].sum(), (one.is_known, other.is_known)),
                ("xc", f"{x}", joint[x, :, place].sum(), (*one.conditions(x), other.is_known)),
                ("yc", f"{y}", joint[:, y, place].sum(), (one.is_known, *other.conditions(y))),
            ]
            return [
                replace(
                    count(f"pair {below}{key}/{place}", value, of_class(self.data, place), *tests),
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
                Either(Holds(both, ">", Number(0)), bits, Number(0)),
            )

        def line(at: int) -> list[Cell]:
            place, x, y = cells[at]
            return [self.classes[place], one.label(x), other.label(y), counts(place, x, y)[0], terms[at]]

        terms = list(map(term, range(len(cells))))
        symbol = call(
            "I",
            words(one.feature.name),
            Run("; "),
            words(other.feature.name),
            operator("|"),
            words(self.data.schema.target),
        )
        return [
            message("For the strongest pair, each combination of values that occurs gives a term t."),
            Formula(terms[0]),
            lazy_grid([CLASS, one.feature.name, other.feature.name, "n", "t"], len(cells), line),
            Formula(
                Result(
                    "pair information", symbol, Over(Vector.of("pair terms", (variable("t", "i"),), terms))
                )
            ),
        ]

    def _network_step(self) -> Step:
        def line(nth: int) -> list[Cell]:
            above = int(self.parent[at := int(self.order[nth + 1])])
            return [self._name(at), self._name(above), self._between(at, above)]

        how = message(
            "The tree starts at “{root}”. Again and again, the input with the "
            "strongest link to the tree joins it. "
            "That gives the tree with the most information in all.",
            root=self._name(self.order[0]),
        )
        grid = lazy_grid([message("Joins"), message("Parent"), _INFORMATION], len(self.order) - 1, line)
        return Step(message("The network"), (how, grid), graph=self.graph())

    def _table_step(self, nth: int) -> Step:
        table = self.tables[self.order[nth]]
        name = table.levels.feature.name
        title: Message = (
            message("“{name}”, given the class and “{parent}”", name=name, parent=table.parent.feature.name)
            if table.parent
            else message("“{name}”, given the class", name=name)
        )
        return Step(
            title,
            tuple(table.blocks()),
            buttons=(LAPLACE,) * table.has_zeros,
            graph=replace(self.graph(), current=nth),
        )

    def to_json(self) -> dict[str, object]:
        parents = {
            self._name(at): None if above < 0 else self._name(above) for at, above in enumerate(self.parent)
        }
        return {"priors": self.priors.tolist(), "parents": parents}


TAN = Tan.entry(
    "tan",
    message("Bayes net (TAN)"),
    message("Tree-augmented naive Bayes: each input depends on the class and on one other input."),
    TanSettings(),
    TanSettings(),
    primer=TAN_PRIMER,
)
