"""Builds the steps of cost-complexity pruning: the rule, each round, and the choice of a tree."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.formatting import format_exact, format_significant
from engine.messages import ItemList, Message, counted, join_sentences, message
from engine.models.tree.pruning.cost_complexity import PruningPath, compute_leaf_costs, find_last_within
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.models.tree.steps.growth import node_step_factory
from engine.models.tree.steps.node_calculation import count_extra_decimals, max_printed_options
from engine.models.tree.steps.node_pruning import describe_validation_rows
from engine.working.chart import Chart, Series
from engine.working.expr import Difference, Number, Product, Ratio, Result, Sum, given_result
from engine.working.notation import cardinality, function_call, variable
from engine.working.step import (
    Formula,
    SettingsButton,
    Step,
    StepBlock,
    StepCell,
    StepPreview,
    StepTable,
    make_headings,
)

_MAX_TERMS = 6
_SUBTREE_SYMBOL = variable("T", "t")


@dataclass(frozen=True)
class AlphaCalculation:
    """One node's row in one round's table."""

    leaf_cost: Result
    subtree_cost: Result
    n_leaves: Result
    alpha: Result


@dataclass(frozen=True, eq=False)
class CostComplexitySteps:
    """Builds the steps of cost-complexity pruning on demand."""

    pruned: PrunedTree

    @cached_property
    def pruning_path(self) -> PruningPath:
        return PruningPath(self.pruned.full.tree, self.pruned.log)

    @cached_property
    def tree_costs(self) -> FloatArray:
        """Return the cost R of each tree of the sequence."""
        costs: FloatArray = (
            self.pruning_path.sum_per_tree(self._node_costs) / self.pruning_path.tree.weighted_sizes[0]
        )
        return costs

    def step(self, index: int) -> Step:
        """Return step `index`: the rule at 0, then one for each round, and last the choice of a tree."""
        if index > self.pruned.log.n_iterations:
            stage = self.pruned.stage_after(self.pruned.log.n_applied)
            title = message("Choose a tree from the sequence")
            preview = StepPreview(title, self.pruned.stage_after(0))
            return Step(title, self._choice_blocks(), stage=stage, preview=preview)
        stage = self.pruned.stage_after(index)
        buttons: tuple[SettingsButton, ...] = ()
        if index != self.pruned.log.n_applied:
            n_leaves = int(self.pruning_path.leaf_counts[index])
            buttons = (
                SettingsButton(message("Use this tree"), {"choose_by": "leaves", "pruned_leaves": n_leaves}),
            )
        if not index:
            blocks = (*self._rule_blocks(), self._describe_tree(0))
            return Step(message("Cost-complexity pruning"), blocks, stage=stage, buttons=buttons)
        return replace(self.round_step(index), buttons=buttons)

    def round_step(self, index: int) -> Step:
        """Return the step of a round, from 1, without its button."""
        stage = self.pruned.stage_after(index)
        log = self.pruned.log
        full = self.pruned.full
        cut = log.node[log.count_decisions_before(index - 1) : log.count_decisions_before(index)].tolist()
        names = ItemList(list(map(full.node_name, cut)))
        title = counted(
            "Round {round}: cut node {names}",
            "Round {round}: cut nodes {names}",
            len(cut),
            round=index,
            names=names,
        )
        round_blocks = self._round_blocks(index, cut)
        return node_step_factory(full, cut[0])(
            title,
            (*round_blocks, self._describe_tree(index)),
            result=round_blocks[-1],
            stage=stage,
            preview=StepPreview(message("Round {round}", round=index), stage - 1, hides_node=True),
        )

    def round_table(self, round_number: int) -> tuple[IntArray, FloatArray, FloatArray]:
        """Return the nodes that a round compares, and the cost and leaf count of every node's subtree."""
        tree = self.pruning_path.tree
        is_inner = self.pruning_path.pruned_at >= round_number
        is_leaf = ~is_inner & is_inner[tree.parent]
        nodes = np.flatnonzero(is_inner & ~tree.is_protected)
        leaves = is_leaf.astype(np.float64)
        return nodes, tree.sum_over_subtree(self._node_costs * leaves), tree.sum_over_subtree(leaves)

    def calculate_alpha(self, round_number: int, node: int, cost: float, leaves: float) -> AlphaCalculation:
        """Work out a node's α in a round, from the `cost` and number of `leaves` of its subtree."""
        key = f"round{round_number}/node{node}"
        is_count = self.pruned.full.settings.cost == "error"
        rows = given_result("rounds/rows", (variable("N"),), self.pruning_path.tree.weighted_sizes[0], True)

        def share(name: str, loss: Result) -> Result:
            return Result(
                f"{key}/{name}",
                function_call("R", *loss.symbol),
                Ratio(loss, rows),
                extra_decimals=self._extra_decimals,
            )

        leaf_cost = share(
            "leaf", given_result(f"{key}/leaf_loss", (variable("t"),), self._node_costs[node], is_count)
        )
        subtree_cost = share(
            "subtree", given_result(f"{key}/subtree_loss", (_SUBTREE_SYMBOL,), cost, is_count)
        )
        count = given_result(f"{key}/leaves", cardinality(_SUBTREE_SYMBOL), leaves, True)
        alpha = Ratio(Difference(leaf_cost, subtree_cost), Difference(count, Number(1)))
        alpha_result = Result(f"{key}/alpha", (variable("α"),), alpha, extra_decimals=self._extra_decimals)
        return AlphaCalculation(leaf_cost, subtree_cost, count, alpha_result)

    @cached_property
    def _extra_decimals(self) -> int:
        return count_extra_decimals(self.pruning_path.tree, self._node_costs[0])

    @cached_property
    def _node_costs(self) -> FloatArray:
        return compute_leaf_costs(self.pruning_path.tree, self.pruned.full.settings)

    def _rule_blocks(self) -> list[StepBlock]:
        settings = self.pruned.full.settings
        if settings.is_regression:
            cost = message("The cost R of a leaf is its variance, times its share of the training rows.")
        elif settings.cost == "error":
            cost = message("The cost R of a leaf is the share of all training rows that it gets wrong.")
        elif settings.cost == "impurity" and settings.uses_entropy:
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
        if self.pruning_path.tree.is_protected.any():
            rounds.append(message("Splits that a choice made by hand needs are never cut."))
        return [cost, meaning, join_sentences(*rounds)]

    def _describe_tree(self, tree: int) -> Message:
        return counted(
            "Tree {tree} is a single leaf, and costs {cost}.",
            "Tree {tree} has {n} leaves, and costs {cost}.",
            int(self.pruning_path.leaf_counts[tree]),
            tree=str(tree),
            cost=format_significant(self.tree_costs[tree]),
        )

    def _round_blocks(self, round_number: int, cut: list[int]) -> tuple[StepBlock, ...]:
        full = self.pruned.full
        nodes, costs, leaves = self.round_table(round_number)
        alphas = (self._node_costs[nodes] - costs[nodes]) / (leaves[nodes] - 1)

        def calculate(node: int) -> AlphaCalculation:
            return self.calculate_alpha(round_number, node, costs[node], leaves[node])

        def row(index: int) -> list[StepCell]:
            calculation = calculate(int(nodes[index]))
            return [
                full.node_name(nodes[index]),
                calculation.leaf_cost,
                calculation.subtree_cost,
                calculation.n_leaves,
                calculation.alpha,
            ]

        best = int(np.searchsorted(nodes, cut[0]))
        headings = make_headings(message("Node t"), "R(t)", "R(Tₜ)", message("Leaves"), "α")
        shortlist = sorted({best, *np.argsort(alphas, kind="stable")[: max_printed_options(full)].tolist()})
        weakest = calculate(cut[0])
        verdict = [message("Node {node} has the least α.", node=full.node_name(cut[0]))]
        if np.isclose(alphas, alphas[best], rtol=1e-9, atol=1e-12 * self._node_costs[0]).sum() > 1:
            verdict.append(
                message("Others are as weak, and all of them are cut in this round.")
                if full.settings.weakest_tie == "all"
                else message("Others are as weak, but a round cuts only the first.")
            )
        parts = (
            self._expand_cost(weakest.leaf_cost, [cut[0]]),
            self._expand_cost(weakest.subtree_cost, self._leaves_below(round_number, cut[0])),
        )
        formulas = [Formula(part, with_symbols=False) for part in parts]
        return (
            StepTable(headings, len(nodes), row, best, shortlist),
            join_sentences(*verdict),
            *formulas,
            Formula(weakest.alpha),
        )

    def _leaves_below(self, round_number: int, node: int) -> list[int]:
        tree = self.pruning_path.tree
        is_inner = self.pruning_path.pruned_at >= round_number
        is_below = tree.descendant_mask(np.arange(len(tree)) == node)
        leaves: list[int] = np.flatnonzero(is_below & ~is_inner & is_inner[tree.parent]).tolist()
        return leaves

    def _expand_cost(self, cost: Result, leaves: list[int]) -> Result:
        """Return a cost by impurity written out as each leaf's share of the rows times its impurity."""
        tree = self.pruning_path.tree
        if self.pruned.full.settings.cost == "error" or len(leaves) > _MAX_TERMS:
            return cost

        def term(leaf: int) -> Product:
            rows = given_result(f"rounds/rows{leaf}", (), tree.weighted_sizes[leaf], True)
            all_rows = given_result("rounds/rows0", (), tree.weighted_sizes[0], True)
            impurity = given_result(
                f"rounds/impurity{leaf}", (), self._node_costs[leaf] / (tree.weighted_sizes[leaf] or 1)
            )
            return Product(Ratio(rows, all_rows), impurity)

        return replace(cost, key=f"{cost.key}/terms", expr=Sum(tuple(map(term, leaves))))

    def _choice_blocks(self) -> tuple[StepBlock, ...]:
        log = self.pruned.log
        leaves = self.pruning_path.leaf_counts
        full = self.pruned.full
        error_title = message("Validation error") if self.pruned.validation_data else message("CV error")
        columns: list[tuple[StepCell, FloatArray]] = [
            ("α", log.alpha),
            ("R", self.tree_costs),
            (error_title, log.validation_loss),
            (message("± SE"), log.standard_error),
        ]
        columns = [(title, values) for title, values in columns if len(values)]

        def row(tree: int) -> list[StepCell]:
            cells = (
                Result(
                    f"tree{tree}/figure{index}",
                    (),
                    Number(values[tree]),
                    extra_decimals=min(self._extra_decimals, 0) if index else self._extra_decimals,
                )
                for index, (_title, values) in enumerate(columns)
            )
            return [str(tree), int(leaves[tree]), *cells]

        headings = make_headings(message("Tree"), message("Leaves"), *(title for title, _values in columns))
        nearest = np.argsort(np.abs(np.arange(len(leaves)) - log.n_applied), kind="stable")
        table = StepTable(
            headings,
            len(leaves),
            row,
            log.n_applied,
            sorted(nearest[: 4 * max_printed_options(full)].tolist()),
        )
        return (
            self._explain_choice_rule(),
            self._build_error_chart(error_title),
            table,
            *self._explain_chosen_tree(),
            self._describe_tree(log.n_applied),
        )

    def _build_error_chart(self, error_title: Message) -> Chart:
        log = self.pruned.log
        leaves = self.pruning_path.leaf_counts[::-1].astype(np.float64)
        tree = self.pruning_path.tree
        training_loss = self.pruning_path.sum_per_tree(
            tree.weighted_sizes * tree.impurity if self.pruned.full.settings.is_regression else tree.errors
        )
        training_loss = training_loss[::-1] / tree.weighted_sizes[0]
        if len(log.validation_loss):
            title = message("{error} by leaves; training error is dashed", error=error_title)
            errors = log.standard_error[::-1] if len(log.standard_error) else None
            series = [
                Series(error_title, leaves, log.validation_loss[::-1], "marked", y_errors=errors),
                Series(message("Training"), leaves, training_loss, "dashed"),
            ]
        else:
            title = message("Training error by leaves")
            series = [Series(message("Training"), leaves, training_loss, "marked")]
        return Chart(
            title,
            message("Leaves"),
            message("Error"),
            tuple(series),
            is_log_x=True,  # or the small trees, which matter most, would be crowded at one end
            highlighted=log.n_iterations - log.n_applied,
        )

    def _explain_choice_rule(self) -> Message:
        full = self.pruned.full
        settings = full.settings
        if settings.choose_by == "alpha":
            return message(
                "The price of a leaf is given as α = {alpha}, so every round up to that α is made.",
                alpha=format_exact(settings.alpha),
            )
        if settings.choose_by == "leaves":
            return message("The limit on leaves is given as {leaves}.", leaves=settings.pruned_leaves)
        if settings.choose_by == "validation":
            return describe_validation_rows(self.pruned)
        return message(
            "The training rows are dealt into {folds} folds. "
            "For each fold a tree is grown without it, "
            "pruned to the middle of each range of α, and tested on it. "
            "That gives the cross-validated (CV) error and its standard error (SE).",
            folds=min(settings.pruning_folds, len(full.data)),
        )

    def _explain_chosen_tree(self) -> list[StepBlock]:
        log = self.pruned.log
        if not len(log.validation_loss):
            return [message("So tree {tree} is taken.", tree=str(log.n_applied))]
        best = find_last_within(log.validation_loss, log.validation_loss.min())
        fields = {"best": str(best), "error": float(log.validation_loss[best])}
        if self.pruned.full.settings.choose_by != "one_se":
            return [
                message(
                    "The least error is {error}, and the smallest tree that has it is tree {best}.", **fields
                )
            ]
        return [
            message(
                "Tree {best} has the least error, {error}. One standard error more is {bar}, "
                "and the smallest tree within that is tree {tree}.",
                **fields,
                bar=float(log.validation_loss[best] + log.standard_error[best]),
                tree=str(log.n_applied),
            )
        ]
