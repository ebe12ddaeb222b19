"""The steps of the prunings that decide one node at a time."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.formatting import format_exact
from engine.messages import ItemList, Message, counted, join_sentences, message
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.pruning.log import PruningAction
from engine.models.tree.pruning.loss_based import DescriptionLength
from engine.models.tree.pruning.pessimistic import PessimisticEstimator
from engine.models.tree.pruning.pruned_tree import PrunedTree, PruningSnapshot
from engine.models.tree.pruning.validation import NodeLosses
from engine.models.tree.routing import TreeRouter
from engine.models.tree.steps.growth import explain_leaf_prediction, node_step_factory
from engine.models.tree.steps.node_calculation import count_extra_decimals, max_printed_options
from engine.working.expr import Log, Number, Product, Ratio, Result, Sum, given_result
from engine.working.notation import TextRun, function_call, text_run
from engine.working.step import Formula, Step, StepBlock, StepCell, StepTable, make_headings

_MOST_ROWS_NAMED = 20
_AS_LEAF, _AS_SPLIT = message("As a leaf"), message("As a split")


def describe_validation_rows(pruned: PrunedTree) -> Message:
    return counted(
        "One validation row, which the tree was not grown on, is the judge.",
        "{n} validation rows, which the tree was not grown on, are the judges.",
        len(pruned.validation_data or ()),
    )


@dataclass(frozen=True, eq=False)
class NodePruningSteps:
    pruned: PrunedTree

    def step(self, place: int) -> Step:
        pruned, turn = self.pruned, place - 1
        if not place:
            return Step(*self._opening(), stage=pruned.stage_after(0))
        before = pruned.snapshot_after(turn)
        node = before.find_node(pruned.log.node[turn])
        explain = {"pessimistic": self._expected_errors, "mdl": self._bits}.get(
            pruned.full.settings.pruning, self._validated
        )
        name, action = before.grown.node_name(node), PruningAction(pruned.log.action[turn])
        title = {
            PruningAction.KEEP: message("Node {node}: keep the split", node=name),
            PruningAction.PRUNE: message("Node {node}: cut it back to a leaf", node=name),
            PruningAction.RAISE: message("Node {node}: raise its largest branch", node=name),
        }[action]
        if pruned.full.settings.pruning == "pre":
            title = (
                message("Node {node}: make the split", node=name)
                if action is PruningAction.KEEP
                else message("Node {node}: refuse the split", node=name)
            )
        blocks = [*explain(turn, before, node), self._verdict(turn)]
        blocks += [explain_leaf_prediction(before.grown, node)] * (action is PruningAction.PRUNE)
        step = node_step_factory(before.grown, node)(title, tuple(blocks), stage=pruned.stage_after(place))
        return replace(step, rows=self._judges(node)) if pruned.validation_data else step

    def _judges(self, node: int) -> IntArray:
        """The validation rows that reach a node."""
        held_out, tree = self.pruned.validation_data, self.pruned.full.tree
        assert held_out is not None
        levels = TreeRouter.from_tree(tree, held_out.x).iter_levels(NodeSamples.at_root(len(held_out)))
        reaching = next(islice(levels, tree.depth[node], None), (NodeSamples.at_root(0),))[0]
        return held_out.rows[np.unique(reaching.rows[reaching.node == node])]

    def _opening(self) -> tuple[Message, tuple[StepBlock, ...]]:
        settings = self.pruned.full.settings
        if settings.pruning == "pessimistic":
            return message("Pessimistic pruning"), self._pessimism()
        if settings.pruning == "mdl":
            return message("Pruning by description length"), self._coding_rules()
        if settings.pruning == "pre":
            rule = message(
                "From the root down, a split is made only if it does better at once than a leaf in its place."
            )
            proposed = message(
                "So far each split has only been proposed. Where one is refused, growth stops, "
                "and the proposals below it are never used."
            )
            return message("Pre-pruning"), (describe_validation_rows(self.pruned), rule, proposed)
        rule = (
            message("From the deepest level up, a node becomes a leaf unless that does worse.")
            if settings.prune_on_draw
            else message("From the deepest level up, a node becomes a leaf if that does better.")
        )
        return message("Reduced-error pruning"), (describe_validation_rows(self.pruned), rule)

    def _verdict(self, turn: int) -> Message:
        log, full = self.pruned.log, self.pruned.full
        as_leaf, as_split, action = log.leaf_loss[turn], log.split_loss[turn], log.action[turn]
        if full.tree.is_protected[log.node[turn]]:
            return message("A choice made by hand needs this split, so it stays whatever the figures say.")
        if action == PruningAction.RAISE:
            return message(
                "Node {heir} does no worse with all these rows, so its "
                "question moves up and is pruned again.",
                heir=full.node_name(log.largest_child[turn]),
            )
        if np.isclose(as_leaf, as_split, rtol=1e-9, atol=0) and np.isnan(log.raised_loss[turn]):
            is_cut = action == PruningAction.PRUNE
            return (
                message("It is a draw, and the leaf is simpler.")
                if is_cut
                else message("It is a draw, so nothing changes.")
            )
        if action == PruningAction.KEEP:
            return message("The split does better, so it stays.")
        return (
            message("The leaf does better.")
            if as_leaf < as_split
            else message("The leaf is worse by no more than the slack.")
        )

    @cached_property
    def _losses(self) -> NodeLosses:
        assert self.pruned.validation_data is not None
        return NodeLosses.compute(self.pruned.full.tree, self.pruned.validation_data)

    @cached_property
    def _loss_of_the_rest(self) -> FloatArray:
        """At each turn, the loss on the validation rows that do not reach its node."""
        log, losses = self.pruned.log, self._losses
        is_pre = self.pruned.full.settings.pruning == "pre"
        was, start = (
            (log.leaf_loss, losses.leaf_loss[0]) if is_pre else (log.split_loss, losses.stopped_loss.sum())
        )
        change = np.where(log.action == PruningAction.PRUNE, log.leaf_loss, log.split_loss) - was
        rest: FloatArray = start + np.cumsum(change) - change - was
        return rest

    def _validated(self, turn: int, before: PruningSnapshot, node: int) -> list[StepBlock]:
        log, losses, figure = self.pruned.log, self._losses, partial(_figure, turn)
        fewer = min(count_extra_decimals(self.pruned.full.tree, losses.leaf_loss[0]), 0)
        here, everywhere = losses.reaching_weight[node], figure("all", losses.reaching_weight[0], True)
        is_regression = before.grown.settings.is_regression
        rows: list[list[StepCell]] = []
        for way, (title, loss) in enumerate(
            [(_AS_SPLIT, log.split_loss[turn]), (_AS_LEAF, log.leaf_loss[turn])]
        ):
            in_all = self._loss_of_the_rest[turn] + loss
            local = figure(f"here{way}", loss if is_regression else here - loss, not is_regression)
            total = figure(
                f"total{way}", in_all if is_regression else everywhere.value - in_all, not is_regression
            )
            cells = (local, total, Result(f"turn{turn}/score{way}", (), Ratio(total, everywhere)))
            rows.append([title, *(replace(cell, extra_decimals=fewer) for cell in cells)])
        headings = (
            [message("SSE here"), message("SSE overall"), message("MSE")]
            if is_regression
            else [message("Correct here"), message("Overall"), message("Accuracy")]
        )
        was, now = int(before.grown.settings.pruning == "pre"), int(log.action[turn] == PruningAction.PRUNE)
        change = {"before": _value(rows[was][-1]), "after": _value(rows[now][-1])}
        labels = before.grown.data.table.row_labels(
            judges if len(judges := self._judges(node)) <= _MOST_ROWS_NAMED else ()
        )
        reach = {"here": _shown(here), "rows": _shown(everywhere.value)}
        return [
            message("Validation rows that reach this node: {here} of {rows}.", **reach)
            if before.grown.criterion.class_weights is None
            else message(
                "The weight of the validation rows that reach this node is {here} of {rows}.", **reach
            ),
            *[message("They are the rows {labels}.", labels=ItemList(labels, _MOST_ROWS_NAMED))]
            * (len(labels) > 1),
            *[message("It is row {label}.", label=label) for label in labels if len(labels) == 1],
            StepTable.from_rows([message("The node"), *headings], rows, best=now),
            message(
                "SSE sums the squared errors. Their mean, MSE, is {before} before "
                "this decision and {after} after it.",
                **change,
            )
            if is_regression
            else message("The accuracy is {before} before this decision and {after} after it.", **change),
        ]

    def _pessimism(self) -> tuple[StepBlock, ...]:
        settings = self.pruned.full.settings
        limit = {"confidence": format_exact(settings.confidence), "z": PessimisticEstimator(settings).z}
        normal = message(
            "A leaf with N rows, of which it gets E wrong, is expected to make N·U errors. At confidence "
            "{confidence}, z is {z}, and U = (f + z²/2N + z·√(f/N − f²/N + z²/4N²)) / (1 + z²/N).",
            **limit,
        )
        estimate = {
            "half": message("A leaf that gets E of its rows wrong is expected to make E + ½ errors."),
            "normal": join_sentences(normal, message("The error rate f is E/N.")),
            "c45": join_sentences(
                normal,
                message("As in C4.5, f is (E + ½)/N. With no errors, U is 1 − {confidence}^(1/N).", **limit),
                message("For a part of one error, U lies that far between its values for E = 0 and E = 1."),
            ),
        }[settings.error_estimate]
        rule = [
            message("From the bottom up, a node becomes a leaf if that is expected to make no more errors.")
        ]
        rule += [message("Failing that, its largest branch may take its place.")] * settings.subtree_raising
        if settings.pruning_slack:
            rule.append(
                message(
                    "The simpler tree may be worse by {slack} errors.",
                    slack=format_exact(settings.pruning_slack),
                )
            )
        return (
            message("A leaf makes more errors on new rows than on those it was grown on."),
            estimate,
            join_sentences(*rule),
        )

    def _expected_errors(self, turn: int, before: PruningSnapshot, node: int) -> list[StepBlock]:
        log, grown, figure = self.pruned.log, before.grown, partial(_figure, turn)
        tree = grown.tree
        nodes = [
            node,
            *np.flatnonzero(before.is_leaf & tree.descendant_mask(np.arange(len(tree)) == node)).tolist(),
        ]
        expected = PessimisticEstimator(grown.settings).expected_errors(
            tree.weighted_sizes[nodes], tree.errors[nodes]
        )

        def row(place: int) -> list[StepCell]:
            at = nodes[place]
            size, errors = (
                figure(f"rows{at}", tree.weighted_sizes[at], True),
                figure(f"expected{at}", expected[place]),
            )
            name = (
                message("Leaf {node}", node=grown.node_name(at))
                if place
                else message("Node {node} as a leaf", node=grown.node_name(at))
            )
            return [
                name,
                size,
                figure(f"errors{at}", tree.errors[at], True),
                Result(f"turn{turn}/rate{at}", (), Ratio(errors, size)),
                errors,
            ]

        headings = make_headings("", "N", "E", "U", message("Expected"))
        ways: list[list[StepCell]] = [
            [message("As a split: the sum over its leaves"), figure("split", log.split_loss[turn])],
            [_AS_LEAF, figure("leaf", log.leaf_loss[turn])],
        ]
        if not np.isnan(log.raised_loss[turn]):
            raised = message(
                "With node {node} in its place", node=self.pruned.full.node_name(log.largest_child[turn])
            )
            ways.append([raised, figure("raised", log.raised_loss[turn])])
        return [
            self._upper_limit(float(tree.weighted_sizes[node]), float(tree.errors[node])),
            StepTable(
                headings, len(nodes), row, shortlist=range(min(len(nodes), max_printed_options(grown) + 1))
            ),
            StepTable.from_rows(
                [message("The node"), message("Expected errors")], ways, best=int(log.action[turn])
            ),
        ]

    def _upper_limit(self, rows: float, errors: float) -> Message:
        """How U comes about for the node as a leaf."""
        settings = self.pruned.full.settings
        rates = (
            PessimisticEstimator(settings).expected_errors(np.full(3, rows), np.array([errors, 0, 1])) / rows
        )
        figures = {"rows": _shown(rows), "errors": _shown(errors), "u": float(rates[0])}
        if settings.error_estimate == "half":
            return message("As a leaf, U is ({errors} + ½)/{rows} = {u}.", **figures)
        if settings.error_estimate == "c45" and errors < 1:
            ends = {"none": float(rates[1]), "one": float(rates[2])}
            return message("As a leaf, U is {none} + {errors}·({one} − {none}) = {u}.", **figures, **ends)
        counted_errors = min(errors + 0.5 * (settings.error_estimate == "c45"), rows)
        return message(
            "As a leaf, f is {counted}/{rows} = {f}. With z = {z}, U is {u}.",
            **figures,
            counted=_shown(counted_errors),
            f=counted_errors / rows,
            z=PessimisticEstimator(settings).z,
        )

    @cached_property
    def _coding(self) -> DescriptionLength:
        return DescriptionLength.from_dataset(self.pruned.full.data)

    def _coding_rules(self) -> tuple[StepBlock, ...]:
        coding = self._coding
        prices: list[list[StepCell]] = [
            [message("Whether a node is a leaf"), 1],
            [
                message("A leaf’s class, one of {n}", n=coding.n_classes),
                _figure(-1, "class", np.log2(coding.n_classes)),
            ],
            [
                message("A split’s column, one of {n}", n=len(coding.n_split_values)),
                _figure(-1, "column", np.log2(len(coding.n_split_values))),
            ],
            [message("An error: which row, and which other class"), _figure(-1, "error", coding.error_bits)],
        ]
        return (
            message(
                "The best tree is the one that takes the fewest bits to write "
                "down, with the rows that it gets wrong."
            ),
            StepTable.from_rows([message("What is written"), message("Bits")], prices),
            message(
                "A split also names its threshold or value, in log₂ of the number that its column has. "
                "A subset takes a bit for each value."
            ),
            message("From the deepest level up, a node becomes a leaf if that takes no more bits."),
        )

    def _bits(self, turn: int, before: PruningSnapshot, node: int) -> list[StepBlock]:
        coding, tree, figure = self._coding, before.grown.tree, partial(_figure, turn)
        errors = Product(figure("errors", tree.errors[node], True), figure("error", coding.error_bits))
        leaf = Sum((Number(1), Log(Number(coding.n_classes)), errors))
        bits = tree.sum_over_subtree(
            np.where(before.is_leaf, coding.leaf_bits(tree), coding.split_bits(tree)) * ~before.is_removed
        )
        below = [figure(f"bits{child}", bits[child]) for child in tree.children(node)]
        value = figure("value", coding.value_bits(tree)[node])
        split = Sum((Number(1), Log(Number(len(coding.n_split_values))), value, *below))
        return [
            message("As a leaf it takes bits for its shape, its class, and each row that it gets wrong."),
            Formula(
                Result(f"turn{turn}/leaf", function_call("Bits", text_run(message("leaf"))), leaf),
                with_symbols=False,
            ),
            message(
                "As a split it takes bits for its shape, its column, its threshold "
                "or value, and each of its branches as pruned so far."
            ),
            Formula(
                Result(f"turn{turn}/split", function_call("Bits", text_run(message("split"))), split),
                with_symbols=False,
            ),
        ]


def _figure(turn: int, name: str, value: float, is_count: bool = False) -> Result:
    return given_result(f"turn{turn}/{name}", (TextRun(name),), value, is_count)


def _value(cell: StepCell) -> float:
    assert isinstance(cell, Result)
    return cell.value


def _shown(rows: float) -> int | float:
    return round(rows) if round(rows, 9).is_integer() else float(rows)
