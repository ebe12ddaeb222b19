"""The language of the window, and whether the system can show it."""

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from engine.data.table import Table
from engine.messages import CHINESE, LANGUAGES, current_language, language_for_locale, set_language
from engine.preprocessing.bag_of_words import is_cjk_word

_MAX_LABELS_CHECKED = 20
# Not to be translated: whoever needs it cannot read Chinese on this screen.
NO_CHINESE_FONT_WARNING = (
    "This computer has no font for Chinese, which therefore shows as empty boxes. Install Noto Sans CJK "
    "(the package fonts-noto-cjk on Debian and Ubuntu) or, on Windows, the optional feature "
    "“Chinese (Simplified) Supplemental Fonts”. Then start Chalktree again."
)


def apply_language(choice: str) -> None:
    """Switch the app and Qt's own dialogs to the language `choice`.

    Any other value selects the system's language, provided that there is a font to show it.
    """
    application = QApplication.instance()
    assert application is not None
    system_locale = next(iter(QLocale.system().uiLanguages()), "") if has_chinese_font() else ""
    set_language(choice if choice in LANGUAGES else language_for_locale(system_locale))
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{current_language()}", folder):
        application.installTranslator(translator)


def has_chinese_font() -> bool:
    return bool(QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese))


def is_chinese_font_missing(table: Table | None) -> bool:
    """Return whether the window's language or the table needs a Chinese font that is not installed."""
    texts = (
        text
        for column in (table.columns if table else ())
        for text in (column.name, *column.labels[:_MAX_LABELS_CHECKED])
    )
    needs_chinese = current_language() == CHINESE or any(
        is_cjk_word(character) for text in texts if not text.isascii() for character in text
    )
    return needs_chinese and not has_chinese_font()
