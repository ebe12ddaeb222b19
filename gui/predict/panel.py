from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.messages import _
from gui.predict.case_page import CasePage
from gui.predict.file_page import FilePage
from gui.session import Session
from gui.tabs import SmallTabs
from gui.widgets import STRETCH, action, row, stack_in, tool_button


class PredictPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.case, self.file = pages = CasePage(session), FilePage(session)
        tabs, stack = SmallTabs(_("What to predict")), QStackedWidget()
        tabs.offer([_("One case"), _("Many rows")])
        for page in pages:
            stack.addWidget(page)
        tabs.currentChanged.connect(stack.setCurrentIndex)
        copy = action(
            self,
            _("Copy the table"),
            lambda: (self.file if tabs.currentIndex() else self.case).copy(),
            "copy",
        )
        stack_in(self, row(tabs, STRETCH, tool_button(copy), look="bar", margins=(4, 0)), stack, grows=stack)
