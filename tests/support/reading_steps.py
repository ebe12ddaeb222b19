"""Reading figures off the working, as a student does."""

from engine.working.expr import Result
from engine.working.render.text import line_text
from engine.working.step import Formula, StepTable, cell_text


def formulas(*steps):
    """Each value by the left side of its formula."""
    blocks = (block for step in steps for block in step.blocks if isinstance(block, Formula))
    return {line_text(block.result.symbol): block.result.value for block in blocks}


def columns(step, nth=0):
    """Of a step's nth table, by heading."""
    grid = [block for block in step.blocks if isinstance(block, StepTable)][nth]
    rows = [
        [c.value if isinstance(c, Result) else cell_text(c, 3) for c in grid.row(at)]
        for at in range(grid.length)
    ]
    return dict(zip(grid.heading_texts(3), map(list, zip(*rows, strict=True)), strict=True))


def titled(working, words):
    return [step for step in working if words in str(step.title)]


def verdict(working):
    """The answer, and each class's figure."""
    found = working.step(len(working) - 1).final_prediction
    answer = found.prediction.value if isinstance(found.prediction, Result) else str(found.prediction)
    return answer, [figure.value for figure in found.scores]
