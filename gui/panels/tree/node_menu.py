"""The context menu with which the user changes a node's split by hand."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from engine.messages import _
from engine.models.node_choices import NodeChoices, SplitAlternative
from engine.models.settings import Settings
from gui.panels.tree.split_dialog import SplitDialog
from gui.state.session import Session
from gui.widgets.factories import make_action


class NodeMenu(QMenu):
    """Offers to choose a node's split, to make the node a leaf, or to forget such a choice."""

    def __init__(self, session: Session, panel: QWidget) -> None:
        super().__init__(panel)
        self._session = session
        self._panel = panel
        session.selection.model_changed.connect(self._cancel)

    def show_for(self, node: int, position: QPoint) -> None:
        """Pop up at a position on the screen, once a job has found what the node allows."""
        selection = self._session.selection
        if selection.model and selection.model.tree and not selection.result.is_stale:
            choices_at = selection.model.tree.choices_at
            show = partial(self._show, node, position)
            self._session.jobs.start("choices", lambda progress: choices_at(node), show)

    def _cancel(self) -> None:
        self._session.jobs.discard("choices")
        self.hide()

    def _show(self, node: int, position: QPoint, choices: NodeChoices | None) -> None:
        if choices is None:
            return
        number = str(node + 1)
        choose_split = partial(self._find_splits, node, choices)
        make_leaf = partial(self._apply, node, _("Make node {node} a leaf", node=number), choices.with_leaf())
        forget_description = _("Forget the choice at node {node}", node=number)
        forget = partial(self._apply, node, forget_description, choices.without_choice())
        self.clear()
        for text, callback, is_enabled in (
            (_("Choose the split…"), choose_split, choices.can_split),
            (_("Make it a leaf"), make_leaf, choices.current_split is not None),
            (_("Forget the choice made by hand"), forget, choices.is_manual),
        ):
            action = make_action(self, text, callback)
            action.setEnabled(is_enabled)
            self.addAction(action)
        self.popup(position)

    def _find_splits(self, node: int, choices: NodeChoices) -> None:
        """Find each column's best split in a job, and then open the dialog that lists them."""

        def open_dialog(alternatives: list[SplitAlternative]) -> None:
            done = partial(self._apply, node, _("Choose the split at node {node}", node=str(node + 1)))
            SplitDialog(self._panel, node, choices, alternatives, self._session.preferences.decimals, done)

        self._session.jobs.start(
            "choices", lambda progress: choices.alternatives(), open_dialog, title=_("Trying every column…")
        )

    def _apply(self, node: int, description: str, settings: Settings) -> None:
        self._session.selection.go_to_node_after_training(node)
        self._session.change_settings(description, settings)
