"""What the plot says about itself and about a point."""

from collections.abc import Mapping

from engine.digits import brief, date_text, plain
from engine.features.schema import Value
from engine.messages import Listing, _, counted, message, sentences
from engine.methods.model import Model
from engine.table.column import Column, Kind, Role
from engine.working.marks import Rings
from gui.plot.marking import MOST_RINGS
from gui.plot.scene import Pane, Scene

_MOST_VALUES_DESCRIBED, _LONGEST_VALUE = 8, 60


def caption(scene: Scene, most_values: int) -> str:
    pane = scene.chosen_pane
    said = [str(pane.problem) if pane.problem else _meaning(scene, most_values) if pane.model else ""]
    if pane.model and pane.model.classes and scene.request.options.is_shaded:
        said.append(
            _("The deeper the colour, the more probable its class.")
            if pane.model.has_probabilities
            else _("The deeper the colour, the further its class’s score leads.")
        )
    rings = (mark for mark in pane.marks if isinstance(mark, Rings) and len(mark.rows) <= MOST_RINGS)
    meanings = [*(lines.meaning for lines, _pieces in pane.traced), *(mark.meaning for mark in rings)]
    said += dict.fromkeys(str(meaning) for meaning in meanings if meaning)
    if gaps := scene.cloud.blank:
        blank = counted(
            "One row is blank on an axis and is not drawn.",
            "{n} rows are blank on an axis and are not drawn.",
            gaps,
        )
        said.append(blank.text())
    return sentences(*said).text()


def _meaning(scene: Scene, most_values: int) -> str:
    if scene.has_a_text_axis:
        return _(
            "A text has no place along an axis, so the model’s answers are not drawn. Try a text in Predict."
        )
    if scene.chosen_pane.stage is not None:
        return _("This is the model as it stands at the step on show.")
    if scene.is_refitted:
        return _("This is not your model: its method is refitted on the two axes alone.")
    held = [
        message(
            "{name}\u00a0=\u00a0{value}", name=column.name, value=value_text(column, scene.held[column.name])
        )
        for column in held_columns(scene)
    ]
    if not held:
        return _("The colours behind the points are the model’s answers.")
    if not most_values and (model := scene.chosen_pane.model) and not model.method.needs_a_target:
        return _("The colours behind the points are the scores on this slice.")
    if not most_values:
        return _("This is a slice of your model. Points off it can lie on another colour and still be right.")
    return _(
        "This is a slice of your model, with the other inputs held at {values}.",
        values=Listing(held, most_values),
    )


def held_columns(scene: Scene) -> list[Column]:
    """Those that the model leans on most come first."""
    model, on_axes = scene.chosen_pane.model, [axis.name for axis in scene.axes]
    order = {name: place for place, name in enumerate(model.leading_inputs() if model else ())}
    columns = [c for c in scene.table.columns if c.name not in on_axes and c.name in scene.held]
    return sorted(columns, key=lambda column: order.get(column.name, len(order)))


def value_text(column: Column, value: Value) -> str:
    if value is None or isinstance(value, str):
        return (
            (value or _("(blank)"))
            if len(value or "") <= _LONGEST_VALUE
            else f"{str(value)[:_LONGEST_VALUE]}…"
        )
    return date_text(value) if column.kind is Kind.DATE else plain(value)


def answer_to(model: Model, query: Mapping[str, Value]) -> str:
    x = model.data.schema.encode_case(query)
    if not model.classes:
        return brief(model.estimate(x)[0])
    answer = model.decide(x)[0]
    figure = model.figure_text(model.figures(x)[0, answer])
    if not model.has_probabilities:
        return _("{answer} (score {score})", answer=model.classes[answer], score=figure)
    return _("{answer} ({chance})", answer=model.classes[answer], chance=figure)


def row_description(scene: Scene, pane: Pane, row: int) -> str:
    table, target = scene.table, scene.table.target
    columns = [
        *[target] * bool(target),
        *(axis.column for axis in scene.axes),
        *table.with_role_of(Role.INPUT),
    ]
    lines = [
        _("{label}: {value}", label=column.name, value=column.text(row) or _("(blank)"))
        for column in list(dict.fromkeys(filter(None, columns)))[:_MOST_VALUES_DESCRIBED]
    ]
    if pane.model and pane.answers is not None and (trained := pane.model.data.target):
        answer = trained.labels[pane.answers[row]] if pane.model.classes else brief(pane.answers[row])
        lines.append(_("The model says: {answer}", answer=answer))
    return "\n".join([_("Row {label}", label=table.row_labels([row])[0]), *lines])
