"""Choosing how the models are tested."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.digits import plain
from engine.errors import DataError
from engine.evaluation.scheme import ON_TRAINING_ROWS, USUAL_RESAMPLES, Scheme, Way
from engine.messages import _, message
from engine.table.marks import marks_column
from engine.table.spelling import Spelling, folded
from engine.table.table import Table
from gui.form_dialog import MOST_SEED, FormDialog
from gui.picking import pick_table
from gui.session import Session
from gui.widgets import Chooser, tip

_USUAL = (
    *(Scheme(Way.FOLDS, folds) for folds in (10, 5, 3)),
    Scheme(Way.HOLDOUT, 0.3),
    Scheme(Way.LEAVE_ONE_OUT, 0),
    Scheme(Way.BOOTSTRAP, USUAL_RESAMPLES),
    ON_TRAINING_ROWS,
)


class SchemeChooser(Chooser):
    def __init__(self, session: Session) -> None:
        super().__init__(_("Test on"), self._choose)
        self._session, self._document = session, session.document
        session.document.changed.connect(self._refresh)

    def _schemes(self) -> list[Scheme]:
        marks = marks_column(self._document.table)
        return list(
            dict.fromkeys(
                [*_USUAL, *([Scheme.marked(marks.name)] if marks else []), self._document.project.scheme]
            )
        )

    def _refresh(self) -> None:
        schemes, now = self._schemes(), self._document.project.scheme
        self.offer(
            [*map(_short_title, schemes), _("Another sheet or file…"), _("Other sizes, or the seed…")],
            schemes.index(now),
        )
        folds = _("With folds, each row is tested by a model that was trained without it.")
        self.setToolTip(tip(f"{now.title}\n{folds}" if now.way is Way.FOLDS else now.title.text()))

    def _choose(self, place: int) -> None:
        schemes, project = self._schemes(), self._document.project
        self._refresh()
        if place == len(schemes):
            pick_table(self.window(), self._session, _("Choose the rows to test on"), self._test_on)
        elif place > len(schemes):
            _SchemeDialog(self.window(), project.scheme, project.seed, lambda chosen: self._use(*chosen))
        else:
            self._use(schemes[place], project.seed)

    def _use(self, scheme: Scheme, seed: int) -> None:
        project = self._document.project
        changed = project if scheme == project.scheme else project.with_scheme(scheme)
        self._document.edit(_("Change the test"), replace(changed, seed=seed))

    def _test_on(self, table: Table) -> None:
        source, own = table.source, self._document.table.source
        is_beside = source.sheet and Path(source.path) == Path(own.path)
        scheme = (
            Scheme(Way.SHEET, 0, source.sheet)
            if is_beside and source.sheet
            else Scheme(Way.FILE, 0, source.name)
        )
        self._document.edit(_("Change the test"), self._document.project.with_scheme(scheme, table))


def _short_title(scheme: Scheme) -> str:
    if scheme.way is Way.FOLDS:
        return _("{n} folds", n=int(scheme.size))
    if scheme == Scheme(Way.BOOTSTRAP, USUAL_RESAMPLES):
        return _("Bootstrap")
    return _("Marked rows") if scheme.marks else Path(scheme.name).name or scheme.title.text()


class _SchemeDialog(FormDialog[tuple[Scheme, int]]):
    def __init__(
        self, parent: QWidget, now: Scheme, seed: int, done: Callable[[tuple[Scheme, int]], object]
    ) -> None:
        super().__init__(parent, _("How to test"), _("Apply"), done)
        ways = {
            Way.HOLDOUT: _("Rows held out at random"),
            Way.FOLDS: _("Folds, shuffled and even in each class"),
            Way.BLOCKS: _("Folds in the table’s order"),
            Way.BOOTSTRAP: _("Bootstrap samples"),
        }
        ways |= {} if now.way in ways else {now.way: now.title.text()}
        self._now, self._ways = now, list(ways)
        self._way = self.add_chooser(_("Way"), list(ways.values()), self._ways.index(now.way))
        self._held = self.add_entry(
            _("Rows held out"),
            plain(now.holdout) if now.holdout >= 1 else f"{plain(round(100 * (now.holdout or 0.3), 6))}%",
        )
        self._held.setToolTip(_("A number of rows, or a share such as 30%."))
        self._count = self.add_spinner(
            _("How many"), 1, 10_000, int(now.size) if now.retrains and now.size else 10
        )
        self._seed = self.add_spinner(_("Seed"), 0, MOST_SEED, min(seed, MOST_SEED))
        self.present()

    def preview(self) -> None:
        way = self._ways[self._way.currentIndex()]
        self.form.setRowVisible(self._held, way is Way.HOLDOUT)
        self.form.setRowVisible(self._count, way in (Way.FOLDS, Way.BLOCKS, Way.BOOTSTRAP))
        self.outcome()

    def outcome(self) -> tuple[Scheme, int]:
        way, count, text = (
            self._ways[self._way.currentIndex()],
            self._count.value(),
            folded(self._held.text()),
        )
        if way is Way.HOLDOUT:
            size = Spelling().number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
            if not (1e-4 <= size < 1 or (1 <= size < 1e7 and size.is_integer() and not text.endswith("%"))):
                raise DataError(
                    message("“{text}” cannot be held out.", text=text),
                    message("Give a number of rows, or a share such as 30%."),
                )
            return Scheme(way, size), self._seed.value()
        if way in (Way.FOLDS, Way.BLOCKS) and count < 2:
            raise DataError(message("One fold leaves nothing to train on."), message("Give two or more."))
        return Scheme(way, count) if way in (
            Way.FOLDS,
            Way.BLOCKS,
            Way.BOOTSTRAP,
        ) else self._now, self._seed.value()
