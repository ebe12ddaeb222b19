"""The language of the window, and whether the system can show it."""

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from engine.data.table import Table
from engine.messages import CHINESE, LANGUAGES, current_language, language_for_locale, set_language
from engine.preprocessing.bag_of_words import is_cjk_word

_LABELS_LOOKED_AT = 20
# Not to be translated: whoever needs it cannot read Chinese on this screen.
NO_CHINESE_FONT_WARNING = (
    "This computer has no font for Chinese, which therefore shows as empty boxes. Install Noto Sans CJK "
    "(the package fonts-noto-cjk on Debian and Ubuntu) or, on Windows, the optional feature "
    "“Chinese (Simplified) Supplemental Fonts”. Then start Chalktree again."
)


def apply_language(choice: str) -> None:
    """`choice` is a language, or else the system's is taken, if it can be shown."""
    application = QApplication.instance()
    assert application is not None
    own = (
        language_for_locale(next(iter(QLocale.system().uiLanguages()), ""))
        if has_chinese_font()
        else language_for_locale("")
    )
    set_language(choice if choice in LANGUAGES else own)
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if translator.load(
        f"qtbase_{current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        application.installTranslator(translator)


def has_chinese_font() -> bool:
    return bool(QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese))


def is_chinese_font_missing(table: Table | None) -> bool:
    """For the window itself, or for this table."""
    texts = (
        text
        for column in (table.columns if table else ())
        for text in (column.name, *column.labels[:_LABELS_LOOKED_AT])
    )
    is_wanted = current_language() == CHINESE or any(
        is_cjk_word(sign) for text in texts if not text.isascii() for sign in text
    )
    return is_wanted and not has_chinese_font()
