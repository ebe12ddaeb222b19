"""What each command does. Every one answers both in words and as JSON."""

import math
import re
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from textwrap import indent

import numpy as np

from engine.cli.opening import model_given, table_given
from engine.digits import percent
from engine.errors import DataError
from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.notes import notes_on
from engine.evaluation.scores.catalogue import scores_for
from engine.export.report import Report, Sheet, Subject
from engine.export.row_figures import TABLE_SUFFIXES, export_figures
from engine.export.tree_file import TIPS_IN_A_REPORT, DrawDiagram, export_tree
from engine.messages import Listing, Message, _, message, quoted, shown
from engine.methods.model import Method, Model
from engine.methods.registry import METHODS
from engine.progress import unwatched
from engine.project.file import save_project
from engine.project.project import Project
from engine.table.column import KIND_NAMES, ROLE_NAMES, Column, Kind
from engine.table.remarks import remarks_on
from engine.working.as_latex import step_latex
from engine.working.as_text import aligned, step_text
from engine.working.conditions import all_of

_MOST_RULES_PRINTED, _ROWS_PRINTED = 50, 10


@dataclass(frozen=True)
class Artist:
    """The engine cannot draw by itself."""

    tree: DrawDiagram
    plot: Callable[[Project, Model], bytes]


@dataclass(frozen=True)
class Answer:
    paragraphs: Iterable[str]
    as_json: Callable[[], object]


def methods() -> Answer:
    def described(method: Method) -> str:
        defaults = asdict(method.defaults)
        settings = [
            [f"{name}={_typed(defaults[name])}", f"{declared.help} {declared.allowed()}"]
            for name, declared in method.defaults.declarations().items()
        ]
        presets = _("Presets: {names}.", names=Listing(list(method.presets))) * bool(method.presets)
        return f"{method.name}: {method.description} {presets}\n{indent(aligned(settings), '  ')}"

    return Answer(
        map(described, METHODS.values()),
        lambda: [
            {
                "name": method.name,
                "title": str(method.title),
                "tasks": sorted(method.tasks),
                "settings": asdict(method.defaults),
                "presets": {name: asdict(preset.settings) for name, preset in method.presets.items()},
            }
            for method in METHODS.values()
        ],
    )


def inspect(given: Namespace) -> Answer:
    table = table_given(given)
    notes = remarks_on(table)
    rows = [[_("Column"), _("Kind"), _("Role"), _("Missing"), _("Values")]]
    rows += [
        [c.name, str(KIND_NAMES[c.kind]), str(ROLE_NAMES[c.role]), shown(int(c.gaps.sum())), _range_of(c)]
        for c in table.columns
    ]
    size = _("Rows: {rows}. Columns: {columns}.", rows=len(table), columns=len(table.columns))
    return Answer(
        [size, aligned(rows, [False, False, False, True]), *_listed(notes)],
        lambda: {
            "rows": len(table),
            "sheet": table.source.sheet,
            "header_row": table.source.header_row,
            "columns": [_column_json(column) for column in table.columns],
            "notes": [str(note) for note in notes],
        },
    )


def _scores(model: Model, evaluation: Evaluation) -> list[str]:
    found = [tables.comparison({model.method.title.text(): evaluation})]
    found += [tables.confusion(evaluation)] if model.classes else []
    texts = [aligned(each.texts(), [False, *[True] * len(each.headings)]) for each in found]
    return [*texts, *filter(None, [tables.pruning_errors(evaluation)])]


def _without_effect(given: Namespace, model: Model) -> list[Message]:
    settings, task = model.settings, model.data.schema.task
    return [
        message("With the other settings as they are, “{name}” has no effect.", name=name)
        for name, declared in settings.declarations().items()
        if name in dict(given.set)
        and not declared.bears_on(settings, task)
        and getattr(settings, name) != getattr(model.method.defaults, name)
    ]


def train(given: Namespace, artist: Artist) -> Answer:
    project = model_given(given)
    (model,) = project.models
    evaluation = project.project.test(model)
    notes = [
        *remarks_on(model.data.table, model.method.needs_a_target),
        *notes_on(model, evaluation),
        *_without_effect(given, model),
    ]
    in_force = model.settings.in_force(model.data.schema.task)
    figures = [
        [_("Method"), str(model.method.title)],
        *(_headline(model, evaluation) if evaluation else ()),
        *([str(label), shown(value)] for label, value in dict([*model.facts(), *in_force]).items()),
    ]
    paragraphs = [
        aligned(figures),
        *(_scores(model, evaluation) if evaluation else ()),
        *_findings(model),
        *_rules(model),
        *_importance(model),
        *_listed(notes),
    ]
    tree = model.member(0) if model.members else model
    if given.report:
        diagram = tree.diagram() or tree.graph() if Sheet.TREE in given.sheets else None
        subject = Subject(
            model, evaluation, artist.tree(diagram, ".png", TIPS_IN_A_REPORT) if diagram else None
        )
        plot = artist.plot(project.project, model) if Sheet.PLOT in given.sheets else None
        Report({model.method.title.text(): subject}, given.sheets, plot, decimals=given.decimals).write(
            Path(given.report)
        )
        paragraphs.append(_("The report is saved as “{file}”.", file=given.report))
    for file in given.export:
        if model.members and Path(file).suffix.lower() in TABLE_SUFFIXES:
            export_figures(model, Path(file))
            paragraphs.append(_("The table is saved as “{file}”.", file=file))
        else:
            export_tree(tree, Path(file), artist.tree)
            paragraphs.append(
                _("The forest’s first tree is saved as “{file}”.", file=file)
                if model.members
                else _("The tree is saved as “{file}”.", file=file)
            )
    if given.save:
        save_project(project, given.save)
        paragraphs.append(_("The project is saved as “{file}”.", file=given.save))
    return Answer(
        paragraphs,
        lambda: {
            "method": model.method.name,
            "settings": asdict(model.settings),
            "target": model.data.schema.target if evaluation else None,
            "classes": model.classes,
            "notes": [str(note) for note in notes],
            **(_test_json(evaluation) if evaluation else {"evaluation": None}),
            **model.details(),
        },
    )


def _headline(model: Model, evaluation: Evaluation) -> list[list[str]]:
    metric = evaluation.metric
    return [
        [_("Target"), model.data.schema.target],
        [_("Tested on"), str(evaluation.title)],
        [str(metric.title), metric.text(evaluation.score)],
        [str(metric.baseline_title), metric.text(evaluation.baseline)],
        [str(metric.training_title), metric.text(evaluation.training_score)],
    ]


def _test_json(evaluation: Evaluation) -> dict[str, object]:
    key, scores = evaluation.metric.key, scores_for(evaluation)
    return {
        f"training_{key}": evaluation.training_score,
        "evaluation": {
            "scheme": evaluation.scheme,
            key: evaluation.score,
            "baseline": evaluation.baseline,
            "chose_the_pruning": evaluation.chose_the_pruning,
            "rows": len(evaluation.trial),
            "scores": {score.key: score.of(evaluation) for score in scores if score.look != "seconds"},
            "warnings": list(map(str, evaluation.cautions)),
        },
    }


def _findings(model: Model) -> list[str]:
    """Only what is quickly found: the out-of-bag error, or else the rows that score highest."""
    if model.method.needs_a_target:
        error = model.own_error(unwatched)
        return [] if error is None else [_("Out-of-bag error: {error}", error=error)]
    data = model.data
    places = np.argsort(-data.y, kind="stable")[:_ROWS_PRINTED]
    rows = zip(data.table.row_labels(data.rows[places].tolist()), data.y[places].tolist(), strict=True)
    return [
        aligned(
            [[_("Row"), data.schema.target], *([name, shown(score)] for name, score in rows)], [False, True]
        )
    ]


def explain(given: Namespace) -> Answer:
    (model,) = model_given(given).models
    working = model.explain(None if given.row is None else case_given(given.row, model))
    write = step_latex if given.latex else step_text
    return Answer(
        (write(step, given.decimals) for step in working),
        lambda: {
            "steps": [{"title": str(step.title), "text": write(step, given.decimals)} for step in working]
        },
    )


def case_given(text: str, model: Model) -> dict[str, str]:
    """A comma ends a value only where another name and = follow, so values may hold commas."""
    names = sorted(model.data.schema.input_names, key=len, reverse=True)
    name = "|".join([*map(re.escape, names), "[^,，=]+?"])
    start, *pairs = re.split(rf"(?:^|[,，])\s*({name})\s*=", text)
    if start.strip() or not pairs:
        raise DataError(
            message("“{text}” does not give values by name.", text=text),
            message(
                "Write name=value for each input, with commas between. The inputs are {names}.",
                names=quoted(model.data.schema.input_names, 30),
            ),
        )
    return {name: value.strip() for name, value in zip(pairs[::2], pairs[1::2], strict=True)}


def _rules(model: Model) -> list[str]:
    lines: list[str] = []
    for rule in model.rules():
        if len(lines) == _MOST_RULES_PRINTED:
            lines.append(_("These are the first {n} rules.", n=_MOST_RULES_PRINTED))
            break
        if rule.conditions:
            lines.append(
                _("If {conditions}, then {label}.", conditions=all_of(rule.conditions), label=rule.label)
            )
        else:
            lines.append(_("Always {label}.", label=rule.label))
    return ["\n".join(lines)] if lines else []


def _importance(model: Model) -> list[str]:
    rows = [[name, percent(share)] for name, share in model.important_inputs()]
    return [aligned([[_("Column"), _("Importance")], *rows], [False, True])] if rows else []


def _listed(notes: Sequence[object]) -> list[str]:
    return ["\n".join(f"• {note}" for note in notes)] if notes else []


def _typed(value: object) -> str:
    """A setting's value as it is given to --set."""
    return "[]" if value == () else value if isinstance(value, str) else str(value).lower()


def _range_of(column: Column) -> str:
    if not column.kind.is_ordered:
        return Listing(column.categories, most=5).text()
    if column.gaps.all():
        return ""
    least, most = (column.text(int(find(column.values))) for find in (np.nanargmin, np.nanargmax))
    return _("{least} to {most}", least=least, most=most)


def _column_json(column: Column) -> dict[str, object]:
    described = {
        "name": column.name,
        "kind": column.kind,
        "role": column.role,
        "missing": int(column.gaps.sum()),
    }
    if column.kind is Kind.CATEGORY:
        return described | {"values": column.categories}
    if column.kind is Kind.NUMBER:
        return described | {"sum": math.fsum(column.values[~column.gaps].tolist())}
    return described
