"""The steps of cost-complexity pruning: the rule, each round, and the choice of a tree."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.digits import brief, plain
from engine.messages import Listing, Message, counted, message, sentences
from engine.methods.trees.pruning.cost_complexity import TreeSequence, last_within, leaf_costs
from engine.methods.trees.pruning.pruned import Pruned
from engine.methods.trees.steps.decisions import held_out_sentence
from engine.methods.trees.steps.growth import step_about
from engine.methods.trees.steps.node_sums import more_decimals, most_on_a_page
from engine.working.chart import Chart, Series
from engine.working.expr import Difference, Number, Product, Ratio, Result, Sum, given
from engine.working.notation import call, size_of, variable
from engine.working.step import Block, Cell, Formula, Grid, Offer, Step, headings_of

_MOST_TERMS = 6
_T_T = variable("T", "t")


@dataclass(frozen=True)
class Weighing:
    """One node in one round's table."""

    as_leaf: Result
    of_subtree: Result
    leaves: Result
    alpha: Result


@dataclass(frozen=True, eq=False)
class RoundSteps:
    pruned: Pruned

    @cached_property
    def sequence(self) -> TreeSequence:
        return TreeSequence(self.pruned.full.tree, self.pruned.log)

    @cached_property
    def costs(self) -> Floats:
        """R of each tree of the sequence."""
        costs: Floats = self.sequence.totals(self._node_costs) / self.sequence.tree.sizes[0]
        return costs

    def step(self, place: int) -> Step:
        if place > self.pruned.log.turns:
            stage = self.pruned.stage_after(self.pruned.log.taken)
            return Step(message("Choose a tree from the sequence"), self._choice(), stage=stage)
        use = Offer(
            message("Use this tree"),
            {"choose_by": "leaves", "pruned_leaves": int(self.sequence.leaves[place])},
        )
        stage, buttons = self.pruned.stage_after(place), (use,) * (place != self.pruned.log.taken)
        if not place:
            blocks = (*self._rule(), self._size(0))
            return Step(message("Cost-complexity pruning"), blocks, stage=stage, buttons=buttons)
        log, full = self.pruned.log, self.pruned.full
        cut = log.node[log.before(place - 1) : log.before(place)].tolist()
        names = Listing(list(map(full.name, cut)))
        title = counted(
            "Round {round}: cut node {names}",
            "Round {round}: cut nodes {names}",
            len(cut),
            round=place,
            names=names,
        )
        return step_about(full, cut[0])(title, self._round(place, cut), stage=stage, buttons=buttons)

    def table(self, round: int) -> tuple[Ints, Floats, Floats]:
        """The nodes that are weighed in a round, with the cost and leaves of the subtree of every node."""
        tree, is_inner = self.sequence.tree, self.sequence.inner_until >= round
        is_leaf = ~is_inner & is_inner[tree.parent]
        nodes = np.flatnonzero(is_inner & ~tree.is_protected)
        leaves = is_leaf.astype(np.float64)
        return nodes, tree.summed_up(self._node_costs * leaves), tree.summed_up(leaves)

    def weighing(self, round: int, node: int, cost: float, leaves: float) -> Weighing:
        key, is_count = f"round{round}/node{node}", self.pruned.full.settings.cost == "error"
        rows = given("rounds/rows", (variable("N"),), self.sequence.tree.sizes[0], True)

        def share(name: str, of: Result) -> Result:
            return Result(
                f"{key}/{name}", call("R", *of.symbol), Ratio(of, rows), more_decimals=self._more_decimals
            )

        as_leaf = share("leaf", given(f"{key}/leaf_loss", (variable("t"),), self._node_costs[node], is_count))
        of_subtree = share("subtree", given(f"{key}/subtree_loss", (_T_T,), cost, is_count))
        count = given(f"{key}/leaves", size_of(_T_T), leaves, True)
        alpha = Ratio(Difference(as_leaf, of_subtree), Difference(count, Number(1)))
        price = Result(f"{key}/alpha", (variable("α"),), alpha, more_decimals=self._more_decimals)
        return Weighing(as_leaf, of_subtree, count, price)

    @cached_property
    def _more_decimals(self) -> int:
        return more_decimals(self.sequence.tree, self._node_costs[0])

    @cached_property
    def _node_costs(self) -> Floats:
        return leaf_costs(self.sequence.tree, self.pruned.full.settings)

    def _rule(self) -> list[Block]:
        settings = self.pruned.full.settings
        if settings.is_regression:
            cost = message("The cost R of a leaf is its variance, times its share of the training rows.")
        elif settings.cost == "error":
            cost = message("The cost R of a leaf is the share of all training rows that it gets wrong.")
        elif settings.cost == "impurity" and settings.by_entropy:
            cost = message("The cost R of a leaf is its entropy, times its share of the training rows.")
        else:
            cost = message("The cost R of a leaf is its Gini index, times its share of the training rows.")
        meaning = message(
            "A node t would cost R(t) as a leaf, and its subtree Tₜ costs R(Tₜ), the sum over its leaves. "
            "Its α is what the subtree saves for each extra leaf."
        )
        rounds = [
            message(
                "Each round cuts the node with the least α. "
                "That gives a sequence of ever smaller trees, and one of them is chosen."
            )
        ]
        if self.sequence.tree.is_protected.any():
            rounds.append(message("Splits that a choice made by hand needs are never cut."))
        return [cost, meaning, sentences(*rounds)]

    def _size(self, tree: int) -> Message:
        return counted(
            "Tree {tree} is a single leaf, and costs {cost}.",
            "Tree {tree} has {n} leaves, and costs {cost}.",
            int(self.sequence.leaves[tree]),
            tree=str(tree),
            cost=brief(self.costs[tree]),
        )

    def _round(self, round: int, cut: list[int]) -> tuple[Block, ...]:
        full = self.pruned.full
        nodes, costs, leaves = self.table(round)
        alphas = (self._node_costs[nodes] - costs[nodes]) / (leaves[nodes] - 1)

        def weighed(node: int) -> Weighing:
            return self.weighing(round, node, costs[node], leaves[node])

        def row(place: int) -> list[Cell]:
            found = weighed(int(nodes[place]))
            return [full.name(nodes[place]), found.as_leaf, found.of_subtree, found.leaves, found.alpha]

        best = int(np.searchsorted(nodes, cut[0]))
        headings = headings_of(message("Node t"), "R(t)", "R(Tₜ)", message("Leaves"), "α")
        shortlist = sorted({best, *np.argsort(alphas, kind="stable")[: most_on_a_page(full)].tolist()})
        weakest = weighed(cut[0])
        verdict = [message("Node {node} has the least α.", node=full.name(cut[0]))]
        if np.isclose(alphas, alphas[best], rtol=1e-9, atol=1e-12 * self._node_costs[0]).sum() > 1:
            verdict.append(
                message("Others are as weak, and all of them are cut in this round.")
                if full.settings.weakest_tie == "all"
                else message("Others are as weak, but a round cuts only the first.")
            )
        parts = (
            self._spelt_out(weakest.as_leaf, [cut[0]]),
            self._spelt_out(weakest.of_subtree, self._leaves_below(round, cut[0])),
        )
        sums = [Formula(part, with_symbols=False) for part in parts]
        return (
            Grid(headings, len(nodes), row, best, shortlist),
            sentences(*verdict),
            *sums,
            Formula(weakest.alpha),
            self._size(round),
        )

    def _leaves_below(self, round: int, node: int) -> list[int]:
        tree, is_inner = self.sequence.tree, self.sequence.inner_until >= round
        is_below = tree.below(np.arange(len(tree)) == node)
        leaves: list[int] = np.flatnonzero(is_below & ~is_inner & is_inner[tree.parent]).tolist()
        return leaves

    def _spelt_out(self, cost: Result, leaves: list[int]) -> Result:
        """A cost by impurity, as each leaf's share of the rows times its impurity."""
        tree = self.sequence.tree
        if self.pruned.full.settings.cost == "error" or len(leaves) > _MOST_TERMS:
            return cost

        def term(leaf: int) -> Product:
            rows, every = (given(f"rounds/rows{at}", (), tree.sizes[at], True) for at in (leaf, 0))
            impurity = given(f"rounds/impurity{leaf}", (), self._node_costs[leaf] / (tree.sizes[leaf] or 1))
            return Product(Ratio(rows, every), impurity)

        return replace(cost, key=f"{cost.key}/terms", expr=Sum(tuple(map(term, leaves))))

    def _choice(self) -> tuple[Block, ...]:
        log, leaves, full = self.pruned.log, self.sequence.leaves, self.pruned.full
        tested = message("Validation error") if self.pruned.held_out else message("CV error")
        figures: list[tuple[Cell, Floats]] = [
            ("α", log.alpha),
            ("R", self.costs),
            (tested, log.tested_loss),
            (message("± SE"), log.standard_error),
        ]
        figures = [(title, line) for title, line in figures if len(line)]

        def row(tree: int) -> list[Cell]:
            cells = (
                Result(
                    f"tree{tree}/figure{place}",
                    (),
                    Number(line[tree]),
                    more_decimals=min(self._more_decimals, 0) if place else self._more_decimals,
                )
                for place, (_title, line) in enumerate(figures)
            )
            return [str(tree), int(leaves[tree]), *cells]

        headings = headings_of(message("Tree"), message("Leaves"), *(title for title, _line in figures))
        nearest = np.argsort(np.abs(np.arange(len(leaves)) - log.taken), kind="stable")
        grid = Grid(
            headings, len(leaves), row, log.taken, sorted(nearest[: 4 * most_on_a_page(full)].tolist())
        )
        return (self._how_it_is_chosen(), self._curve(tested), grid, *self._verdict(), self._size(log.taken))

    def _curve(self, tested: Message) -> Chart:
        log, leaves = self.pruned.log, self.sequence.leaves[::-1].astype(np.float64)
        tree = self.sequence.tree
        on_training = self.sequence.totals(
            tree.sizes * tree.impurity if self.pruned.full.settings.is_regression else tree.errors
        )
        on_training = on_training[::-1] / tree.sizes[0]
        if len(log.tested_loss):
            title = message("{error} by leaves; training error is dashed", error=tested)
            errors = log.standard_error[::-1] if len(log.standard_error) else None
            series = [
                Series(tested, leaves, log.tested_loss[::-1], "marked", y_errors=errors),
                Series(message("Training"), leaves, on_training, "dashed"),
            ]
        else:
            title = message("Training error by leaves")
            series = [Series(message("Training"), leaves, on_training, "marked")]
        return Chart(
            title,
            message("Leaves"),
            message("Error"),
            tuple(series),
            is_log_x=True,  # or the small trees, which matter most, would be crowded at one end
            highlighted=log.turns - log.taken,
        )

    def _how_it_is_chosen(self) -> Message:
        full = self.pruned.full
        settings = full.settings
        if settings.choose_by == "alpha":
            return message(
                "The price of a leaf is given as α = {alpha}, so every round up to that α is made.",
                alpha=plain(settings.alpha),
            )
        if settings.choose_by == "leaves":
            return message("The limit on leaves is given as {leaves}.", leaves=settings.pruned_leaves)
        if settings.choose_by == "validation":
            return held_out_sentence(self.pruned)
        return message(
            "The training rows are dealt into {folds} folds. "
            "For each fold a tree is grown without it, "
            "pruned to the middle of each range of α, and tested on it. "
            "That gives the cross-validated (CV) error and its standard error (SE).",
            folds=min(settings.pruning_folds, len(full.data)),
        )

    def _verdict(self) -> list[Block]:
        log = self.pruned.log
        if not len(log.tested_loss):
            return [message("So tree {tree} is taken.", tree=str(log.taken))]
        best = last_within(log.tested_loss, log.tested_loss.min())
        least = {"best": str(best), "error": float(log.tested_loss[best])}
        if self.pruned.full.settings.choose_by != "one_se":
            return [
                message(
                    "The least error is {error}, and the smallest tree that has it is tree {best}.", **least
                )
            ]
        return [
            message(
                "Tree {best} has the least error, {error}. One standard error more is {bar}, "
                "and the smallest tree within that is tree {tree}.",
                **least,
                bar=float(log.tested_loss[best] + log.standard_error[best]),
                tree=str(log.taken),
            )
        ]
