"""Choosing how the models are tested."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.data.parsing import ParseFormat, normalise_text
from engine.data.split_column import find_split_column
from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.scheme import DEFAULT_RESAMPLES, TRAINING_ROWS_SCHEME, ValidationKind, ValidationScheme
from engine.formatting import format_exact
from engine.messages import _, message
from gui.state.session import Session
from gui.widgets.factories import ComboBox, plain_tooltip
from gui.widgets.form_dialog import MAX_SEED, FormDialog
from gui.widgets.table_picker import pick_table

_USUAL = (
    *(ValidationScheme(ValidationKind.K_FOLD, folds) for folds in (10, 5, 3)),
    ValidationScheme(ValidationKind.HOLDOUT, 0.3),
    ValidationScheme(ValidationKind.LEAVE_ONE_OUT, 0),
    ValidationScheme(ValidationKind.BOOTSTRAP, DEFAULT_RESAMPLES),
    TRAINING_ROWS_SCHEME,
)


class ValidationComboBox(ComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__(_("Test on"), self._choose)
        self._session, self._document = session, session.document
        session.document.changed.connect(self._refresh)

    def _schemes(self) -> list[ValidationScheme]:
        marks = find_split_column(self._document.table)
        return list(
            dict.fromkeys(
                [
                    *_USUAL,
                    *([ValidationScheme.from_split_column(marks.name)] if marks else []),
                    self._document.project.scheme,
                ]
            )
        )

    def _refresh(self) -> None:
        schemes, now = self._schemes(), self._document.project.scheme
        self.set_items(
            [*map(_short_title, schemes), _("Another sheet or file…"), _("Other sizes, or the seed…")],
            schemes.index(now),
        )
        folds = _("With folds, each row is tested by a model that was trained without it.")
        self.setToolTip(
            plain_tooltip(f"{now.title}\n{folds}" if now.kind is ValidationKind.K_FOLD else now.title.text())
        )

    def _choose(self, place: int) -> None:
        schemes, project = self._schemes(), self._document.project
        self._refresh()
        if place == len(schemes):
            pick_table(self.window(), self._session, _("Choose the rows to test on"), self._test_on)
        elif place > len(schemes):
            _ValidationDialog(self.window(), project.scheme, project.seed, lambda chosen: self._use(*chosen))
        else:
            self._use(schemes[place], project.seed)

    def _use(self, scheme: ValidationScheme, seed: int) -> None:
        project = self._document.project
        changed = project if scheme == project.scheme else project.with_scheme(scheme)
        self._document.edit(_("Change the test"), replace(changed, seed=seed))

    def _test_on(self, table: Table) -> None:
        source, own = table.source, self._document.table.source
        is_beside = source.sheet and Path(source.path) == Path(own.path)
        scheme = (
            ValidationScheme(ValidationKind.SHEET, 0, source.sheet)
            if is_beside and source.sheet
            else ValidationScheme(ValidationKind.FILE, 0, source.name)
        )
        self._document.edit(_("Change the test"), self._document.project.with_scheme(scheme, table))


def _short_title(scheme: ValidationScheme) -> str:
    if scheme.kind is ValidationKind.K_FOLD:
        return _("{n} folds", n=int(scheme.size))
    if scheme == ValidationScheme(ValidationKind.BOOTSTRAP, DEFAULT_RESAMPLES):
        return _("Bootstrap")
    return _("Marked rows") if scheme.split_column else Path(scheme.name).name or scheme.title.text()


class _ValidationDialog(FormDialog[tuple[ValidationScheme, int]]):
    def __init__(
        self,
        parent: QWidget,
        now: ValidationScheme,
        seed: int,
        done: Callable[[tuple[ValidationScheme, int]], object],
    ) -> None:
        super().__init__(parent, _("How to test"), _("Apply"), done)
        ways = {
            ValidationKind.HOLDOUT: _("Rows held out at random"),
            ValidationKind.K_FOLD: _("Folds, shuffled and even in each class"),
            ValidationKind.UNSHUFFLED_K_FOLD: _("Folds in the table’s order"),
            ValidationKind.BOOTSTRAP: _("Bootstrap samples"),
        }
        ways |= {} if now.kind in ways else {now.kind: now.title.text()}
        self._now, self._ways = now, list(ways)
        self._way = self.add_combo_box(_("Way"), list(ways.values()), self._ways.index(now.kind))
        self._held = self.add_line_edit(
            _("Rows held out"),
            format_exact(now.holdout)
            if now.holdout >= 1
            else f"{format_exact(round(100 * (now.holdout or 0.3), 6))}%",
        )
        self._held.setToolTip(_("A number of rows, or a share such as 30%."))
        self._count = self.add_spin_box(
            _("How many"), 1, 10_000, int(now.size) if now.refits and now.size else 10
        )
        self._seed = self.add_spin_box(_("Seed"), 0, MAX_SEED, min(seed, MAX_SEED))
        self.lay_out_and_open()

    def update_preview(self) -> None:
        way = self._ways[self._way.currentIndex()]
        self.form.setRowVisible(self._held, way is ValidationKind.HOLDOUT)
        self.form.setRowVisible(
            self._count,
            way in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD, ValidationKind.BOOTSTRAP),
        )
        self.build_value()

    def build_value(self) -> tuple[ValidationScheme, int]:
        way, count, text = (
            self._ways[self._way.currentIndex()],
            self._count.value(),
            normalise_text(self._held.text()),
        )
        if way is ValidationKind.HOLDOUT:
            size = ParseFormat().parse_number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
            if not (1e-4 <= size < 1 or (1 <= size < 1e7 and size.is_integer() and not text.endswith("%"))):
                raise DataError(
                    message("“{text}” cannot be held out.", text=text),
                    message("Give a number of rows, or a share such as 30%."),
                )
            return ValidationScheme(way, size), self._seed.value()
        if way in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD) and count < 2:
            raise DataError(message("One fold leaves nothing to train on."), message("Give two or more."))
        return ValidationScheme(way, count) if way in (
            ValidationKind.K_FOLD,
            ValidationKind.UNSHUFFLED_K_FOLD,
            ValidationKind.BOOTSTRAP,
        ) else self._now, self._seed.value()
