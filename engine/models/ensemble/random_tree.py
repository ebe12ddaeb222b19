"""A totally random tree, whose working has nothing to calculate and only reports the draws."""

from dataclasses import dataclass, replace

from engine.data.table import Table
from engine.messages import Message, message
from engine.models.ensemble.member_tree import MemberTree
from engine.models.ensemble.steps.path_length import path_length_formula
from engine.models.tree.split import SplitKind
from engine.models.tree.steps.choice_blocks import child_node_blocks
from engine.models.tree.steps.feature_blocks import explain_random_split
from engine.models.tree.steps.growth import describe_node_rows, node_step_factory
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.models.tree.structure import NodeReason
from engine.working.overlays import RegionOverlay, SplitOverlay
from engine.working.step import Formula, Step, StepBlock
from engine.working.working import Chapter, Working


@dataclass(frozen=True, eq=False, repr=False)
class RandomTree(MemberTree):
    """One tree of an isolation forest or of a trees embedding."""

    def growth_working(self) -> Working:
        return Working(
            len(self.grown.tree), self._node_step, lambda node: node, (Chapter(message("Growing"), 0),)
        )

    def _explain_case(self, case: Table) -> Working:
        working = super()._explain_case(case)

        def step(index: int) -> Step:
            original = working.step(index)
            if index < len(working) - 1 or original.node is None:
                return original
            title = message("The case ends at node {node}", node=self.grown.node_name(original.node))
            return replace(original, title=title, blocks=tuple(self._leaf_blocks(original.node)))

        return replace(working, step=step)

    def _node_step(self, node: int) -> Step:
        grown = self.grown
        calculation = NodeCalculation(grown, node)
        make_step = node_step_factory(grown, node)
        name = grown.node_name(node)
        region = RegionOverlay(grown.path_conditions(node))
        if self.grown.tree.is_leaf[node]:
            blocks = (
                *describe_node_rows(calculation),
                self._describe_stop_reason(node),
                *self._leaf_blocks(node),
            )
            return make_step(message("Node {node}: a leaf", node=name), blocks, stage=node + 1)
        split = grown.split(node)
        if split.kind is SplitKind.MISSING_VS_REST:
            split_notes = [message("It has one value here and some blanks, so the blanks are set apart.")]
        else:
            split_notes = [explain_random_split(calculation.chosen_candidate)]
            if calculation.chosen_candidate.has_missing:
                split_notes.append(message("Rows where it is blank join the larger side."))
        feature_note = message(
            "One of the columns that vary here is drawn at random: “{column}”.", column=split.feature.name
        )
        return make_step(
            message("Node {node}: split on “{column}”", node=name, column=split.feature.name),
            (*describe_node_rows(calculation), feature_note, *split_notes, *child_node_blocks(calculation)),
            stage=node + 1,
            overlays=(region, SplitOverlay(split.conditions()[0], region.conditions, is_final=True)),
        )

    def _describe_stop_reason(self, node: int) -> Message:
        if self.grown.tree.row_counts[node] == 1:
            return message("The row is alone, so there is nothing left to split.")
        if self.grown.tree.reason[node] == NodeReason.DEPTH_LIMIT:
            return message("Growth stops here: the depth limit is {depth}.", depth=self.settings.max_depth)
        return message("Growth stops here: these rows agree in every input, so no column can split them.")

    def _leaf_blocks(self, leaf: int) -> list[StepBlock]:
        if self.classes:
            return [
                message("A case that ends here has a 1 for this leaf, and a 0 for the tree’s other leaves.")
            ]
        depth = int(self.grown.tree.depth[leaf])
        n_rows = int(self.grown.tree.row_counts[leaf])
        return [
            message(
                "The path length h is the depth, plus c(n) for the cuts that the leaf’s n rows would still "
                "need."
            ),
            Formula(path_length_formula(f"node{leaf}", depth, n_rows), with_symbols=False),
        ]
