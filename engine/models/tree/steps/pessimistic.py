"""Builds the blocks that explain C4.5's pessimistic pruning."""

from functools import partial

import numpy as np

from engine.formatting import format_exact
from engine.messages import Message, join_sentences, message
from engine.models.tree.pruning.pessimistic import PessimisticEstimator
from engine.models.tree.pruning.pruned_tree import PrunedTree, PruningSnapshot
from engine.models.tree.settings import TreeSettings
from engine.models.tree.steps.node_calculation import max_printed_options
from engine.models.tree.steps.pruning_results import int_if_whole, make_pruning_result
from engine.working.expr import Difference, Number, Product, Ratio, Result, Root, Square, Sum, given_result
from engine.working.notation import variable
from engine.working.step import Formula, StepBlock, StepCell, StepTable, make_headings

_EXAMPLE_ROWS = 20
_EXAMPLE_RATE = 0.25


def pessimistic_rule_blocks(settings: TreeSettings) -> tuple[StepBlock, ...]:
    """Return the blocks that say how errors are estimated and when a node is cut."""
    z = PessimisticEstimator(settings).z
    limit = {"confidence": format_exact(settings.confidence), "z": z}
    normal = message(
        "A leaf with N rows, of which it gets E wrong, is expected to make N·U errors. U is the upper "
        "confidence limit of its error rate f. At confidence {confidence}, z is {z}.",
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
    example: list[StepBlock] = []
    if settings.error_estimate != "half":
        example = [
            message("For example, with N = {rows} and f = {f}:", rows=_EXAMPLE_ROWS, f=_EXAMPLE_RATE),
            _upper_limit_formula("example/limit", _EXAMPLE_RATE, _EXAMPLE_ROWS, z),
        ]
    rule = [message("From the bottom up, a node becomes a leaf if that is expected to make no more errors.")]
    if settings.subtree_raising:
        rule.append(message("Failing that, its largest branch may take its place."))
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
        *example,
        join_sentences(*rule),
    )


def pessimistic_blocks(
    pruned: PrunedTree, iteration: int, before: PruningSnapshot, node: int
) -> list[StepBlock]:
    """Return the blocks that compare the expected errors of `node`, an index into the tree `before`."""
    log = pruned.log
    grown = before.grown
    make_result = partial(make_pruning_result, iteration)
    tree = grown.tree
    is_below = tree.descendant_mask(np.arange(len(tree)) == node)
    nodes = [node, *np.flatnonzero(before.is_leaf & is_below).tolist()]
    expected = PessimisticEstimator(grown.settings).expected_errors(
        tree.weighted_sizes[nodes], tree.errors[nodes]
    )

    def row(index: int) -> list[StepCell]:
        row_node = nodes[index]
        size = make_result(f"rows{row_node}", tree.weighted_sizes[row_node], True)
        errors = make_result(f"expected{row_node}", expected[index])
        name = (
            message("Leaf {node}", node=grown.node_name(row_node))
            if index
            else message("Node {node} as a leaf", node=grown.node_name(row_node))
        )
        return [
            name,
            size,
            make_result(f"errors{row_node}", tree.errors[row_node], True),
            Result(f"turn{iteration}/rate{row_node}", (), Ratio(errors, size)),
            errors,
        ]

    headings = make_headings("", "N", "E", "U", message("Expected"))
    alternatives: list[list[StepCell]] = [
        [message("As a split: the sum over its leaves"), make_result("split", log.split_loss[iteration])],
        [message("As a leaf"), make_result("leaf", log.leaf_loss[iteration])],
    ]
    if not np.isnan(log.raised_loss[iteration]):
        alternatives.append(
            [describe_raising(pruned, iteration), make_result("raised", log.raised_loss[iteration])]
        )
    return [
        *_explain_upper_limit(
            pruned.full.settings, iteration, float(tree.weighted_sizes[node]), float(tree.errors[node])
        ),
        StepTable(
            headings, len(nodes), row, shortlist=range(min(len(nodes), max_printed_options(grown) + 1))
        ),
        StepTable.from_rows(
            [message("The node"), message("Expected errors")],
            alternatives,
            best=int(log.action[iteration]),
        ),
    ]


def describe_raising(pruned: PrunedTree, iteration: int) -> Message:
    """Return the name of the alternative in which a node's largest branch takes its place."""
    child = pruned.log.largest_child[iteration]
    return message("With node {node} in its place", node=pruned.full.node_name(child))


def _explain_upper_limit(
    settings: TreeSettings, iteration: int, rows: float, errors: float
) -> list[StepBlock]:
    """Return the blocks that work out U, the upper limit of the error rate, for the node as a leaf."""
    estimator = PessimisticEstimator(settings)
    rates = estimator.expected_errors(np.full(3, rows), np.array([errors, 0, 1])) / rows
    fields = {"rows": int_if_whole(rows), "errors": int_if_whole(errors), "u": float(rates[0])}
    if settings.error_estimate == "half":
        return [message("As a leaf, U is ({errors} + ½)/{rows} = {u}.", **fields)]
    if settings.error_estimate == "c45" and errors < 1:
        ends = {"none": float(rates[1]), "one": float(rates[2])}
        return [message("As a leaf, U is {none} + {errors}·({one} − {none}) = {u}.", **fields, **ends)]
    correction = 0.5 if settings.error_estimate == "c45" else 0.0
    counted_errors = min(errors + correction, rows)
    rate = message(
        "As a leaf, f is {counted}/{rows} = {f}.",
        rows=fields["rows"],
        counted=int_if_whole(counted_errors),
        f=counted_errors / rows,
    )
    return [rate, _upper_limit_formula(f"turn{iteration}/limit", counted_errors / rows, rows, estimator.z)]


def _upper_limit_formula(key: str, rate: float, rows: float, quantile: float) -> Formula:
    """Return the formula for U, the upper limit of the Wilson score interval of an error rate."""
    f = given_result(f"{key}/f", (variable("f"),), rate)
    n = given_result(f"{key}/n", (variable("N"),), rows, is_count=True)
    z = given_result(f"{key}/z", (variable("z"),), quantile)
    variance = Difference(Ratio(f, n), Ratio(Square(f), n))
    spread = Root(Sum((variance, Ratio(Square(z), Product(Number(4), Square(n))))))
    numerator = Sum((f, Ratio(Square(z), Product(Number(2), n)), Product(z, spread)))
    return Formula(Result(key, (variable("U"),), Ratio(numerator, Sum((Number(1), Ratio(Square(z), n))))))
