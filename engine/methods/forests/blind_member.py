"""A tree whose cuts are all drawn at random: there is nothing to calculate, only draws to tell of."""

from dataclasses import dataclass, replace

from engine.messages import Message, message
from engine.methods.forests.member import Member
from engine.methods.forests.steps.paths import path_length
from engine.methods.trees.split import Test
from engine.methods.trees.steps.choice_blocks import onward
from engine.methods.trees.steps.column_blocks import drawn_cut
from engine.methods.trees.steps.growth import step_about, who_is_here
from engine.methods.trees.steps.node_sums import NodeSums
from engine.methods.trees.tree import Reason
from engine.table.table import Table
from engine.working.marks import Area, Cut
from engine.working.step import Block, Formula, Step
from engine.working.working import Chapter, Working


@dataclass(frozen=True, eq=False, repr=False)
class BlindMember(Member):
    def growth_working(self) -> Working:
        return Working(
            len(self.grown.tree), self._node_step, lambda node: node, (Chapter(message("Growing"), 0),)
        )

    def _explain_case(self, case: Table) -> Working:
        questions = super()._explain_case(case)

        def step(place: int) -> Step:
            made = questions.step(place)
            if place < len(questions) - 1 or made.node is None:
                return made
            title = message("The case ends at node {node}", node=self.grown.name(made.node))
            return replace(made, title=title, blocks=tuple(self._outcome(made.node)))

        return replace(questions, step=step)

    def _node_step(self, node: int) -> Step:
        grown, sums = self.grown, NodeSums(self.grown, node)
        step, name, area = step_about(grown, node), grown.name(node), Area(grown.conditions(node))
        if self.grown.tree.is_leaf[node]:
            blocks = (*who_is_here(sums), self._why_it_stopped(node), *self._outcome(node))
            return step(message("Node {node}: a leaf", node=name), blocks, stage=node + 1)
        split = grown.split(node)
        if split.test is Test.HAS_VALUE:
            cut = [message("It has one value here and some blanks, so the blanks are set apart.")]
        else:
            cut = [
                drawn_cut(sums.chosen),
                *[message("Rows where it is blank join the larger side.")] * sums.chosen.has_gaps,
            ]
        drawn = message(
            "One of the columns that vary here is drawn at random: “{column}”.", column=split.feature.name
        )
        return step(
            message("Node {node}: split on “{column}”", node=name, column=split.feature.name),
            (*who_is_here(sums), drawn, *cut, *onward(sums)),
            stage=node + 1,
            marks=(area, Cut(split.conditions()[0], area.conditions, is_final=True)),
        )

    def _why_it_stopped(self, node: int) -> Message:
        if self.grown.tree.rows[node] == 1:
            return message("The row is alone, so there is nothing left to split.")
        if self.grown.tree.reason[node] == Reason.DEPTH_LIMIT:
            return message("Growth stops here: the depth limit is {depth}.", depth=self.settings.max_depth)
        return message("Growth stops here: these rows agree in every input, so no column can split them.")

    def _outcome(self, leaf: int) -> list[Block]:
        if self.classes:
            return [
                message("A case that ends here has a 1 for this leaf, and a 0 for the tree’s other leaves.")
            ]
        depth, rows = int(self.grown.tree.depth[leaf]), int(self.grown.tree.rows[leaf])
        return [
            message(
                "The path length h is the depth, plus c(n) for the cuts that the leaf’s n rows would still "
                "need."
            ),
            Formula(path_length(f"node{leaf}", depth, rows), with_symbols=False),
        ]
