"""What the plot says about itself and about a point."""

import math

import numpy as np

from engine.arrays import Floats
from engine.digits import brief
from engine.messages import Listing, _, counted, message
from engine.methods.model import Model
from gui.plot.axes import Axis

_MOST_VALUES_DESCRIBED = 8


def caption(model: Model, axes: tuple[Axis, Axis], held: Floats, points_drawn: int, most: int) -> str:
    on_axes = [axis.column.name for axis in axes]
    held_at = {f.name: (f, value) for f, value in zip(model.data.schema.features, held.tolist(), strict=True)}
    others = [
        message(
            "{name}\u00a0=\u00a0{value}",
            name=feature.name,
            value=_("(blank)") if math.isnan(value) else feature.text(value),
        )
        for feature, value in map(held_at.__getitem__, model.leading_inputs())
        if feature.name not in on_axes
    ]
    sentences = [
        _(
            "The colours behind the points are a slice of the model, with the other inputs held at {values}.",
            values=Listing(others, most),
        )
        if others
        else _("The colours behind the points are the model’s answers.")
    ]
    gaps = int(np.count_nonzero(axes[0].column.gaps | axes[1].column.gaps))
    if gaps:
        sentences.append(
            counted(
                "One row is blank on an axis and is not drawn.",
                "{n} rows are blank on an axis and are not drawn.",
                gaps,
            ).text()
        )
    if points_drawn < (rows := len(model.data.table) - gaps):
        sentences.append(
            _("An even sample of {drawn} of the {rows} rows is drawn.", drawn=points_drawn, rows=rows)
        )
    return " ".join(sentences)


def row_description(model: Model, row: int, on_axes: list[str]) -> str:
    table, schema = model.data.table, model.data.schema
    names = list(dict.fromkeys([schema.target, *on_axes, *schema.names]))[:_MOST_VALUES_DESCRIBED]
    x = schema.encode(table, np.array([row]))
    answer = schema.classes[model.decide(x)[0]] if schema.classes else brief(model.estimate(x)[0])
    return "\n".join(
        [
            _("Row {label}", label=table.row_labels([row])[0]),
            *(
                _("{label}: {value}", label=name, value=table.column(name).text(row) or _("(blank)"))
                for name in names
            ),
            _("The model says: {answer}", answer=answer),
        ]
    )
