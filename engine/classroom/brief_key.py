"""The answers to a worksheet in a few lines, so that a student's key takes less than a page."""

from collections.abc import Iterator, Sequence

from engine.classroom.node_list import NodeAnswers, NodeList
from engine.classroom.print_document import answer_text
from engine.messages import _
from engine.working.question import Blank, ChoiceBlank, FillInTable, NumberBlank, Question, is_spare
from engine.working.render.text import line_text
from engine.working.step import cell_text

_MAX_TABLE_ANSWERS = 20  # of a larger table only the last column is given


def question_lines(questions: Sequence[Question], decimals: int) -> Iterator[str]:
    """Yield a line with the answers to each question that has blanks."""
    for question in questions:
        answers: list[str] = []
        for part in question.parts:
            if isinstance(part, FillInTable):
                answers += _table_answers(part, decimals)
            elif isinstance(part, NumberBlank):
                answers.append(f"{line_text(part.result.symbol)}\u00a0=\u00a0{answer_text(part, decimals)}")
            elif isinstance(part, ChoiceBlank) and not part.is_spare:
                answers.append(_choice_text(part, decimals))
        if answers:
            yield _("{step} → {values}", step=question.title, values=_("; ").join(answers))


def node_lines(nodes: NodeList, decimals: int) -> Iterator[str]:
    """Yield a line for each split below the root. The picture of the tree shows the leaves."""
    parents = {node.parent for node in nodes.nodes.values()}
    for node in nodes.nodes.values():
        if node.node in parents:
            yield node_line(nodes, node, decimals)


def node_line(nodes: NodeList, node: NodeAnswers, decimals: int) -> str:
    """Return the path to a node, with its figures and its decision."""
    answers = [
        _("{label}: {value}", label=heading, value=answer_text(blank, decimals))
        for heading, blank in zip(nodes.figure_headings, node.figures, strict=True)
        if blank
    ]
    if node.decision:
        answers.append(_choice_text(node.decision, decimals))
    return _("{step} → {values}", step=nodes.path_text(node.node), values=_("; ").join(answers))


def _choice_text(choice: ChoiceBlank, decimals: int) -> str:
    return " / ".join(cell_text(choice.options[option], decimals) for option in choice.correct_options)


def _table_answers(table: FillInTable, decimals: int) -> Iterator[str]:
    rows = [row for row in table.rows if not is_spare(row[-1])]
    is_large = sum(isinstance(cell, Blank) for row in rows for cell in row) > _MAX_TABLE_ANSWERS
    first_heading, *headings = (cell_text(heading, decimals) for heading in table.headings)
    lines = []
    for first, *cells in rows:
        name = answer_text(first, decimals) if isinstance(first, Blank) else cell_text(first, decimals)
        answers = [
            (heading, answer_text(cell, decimals))
            for heading, cell in zip(headings, cells, strict=True)
            if isinstance(cell, Blank)
        ]
        if answers:
            lines.append((name, answers[-1:] if is_large else answers))
    if len(lines) == 1:
        name, answers = lines[0]
        values = _(", ").join(f"{heading}\u00a0=\u00a0{value}" for heading, value in answers)
        yield _("{label}: {value}", label=name, value=values)
    elif lines:  # the headings stand only once, to save room
        legend = _with_list(first_heading, [heading for heading, _value in lines[0][1]])
        entries = (_with_list(name, [value for _heading, value in answers]) for name, answers in lines)
        yield _("{label}: {value}", label=legend, value=_(", ").join(entries))


def _with_list(name: str, items: Sequence[str]) -> str:
    return _("{name} ({n})", name=name, n=_(", ").join(items)).strip()
