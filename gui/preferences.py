"""Choices that belong to the user rather than to a project, and outlive the window."""

from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Signal

from engine.digits import DEFAULT_DECIMALS


class Preferences(QObject):
    decimals_changed = Signal()
    theme_changed = Signal()

    def __init__(self, folder: Path, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._store = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat, self)

    @property
    def decimals(self) -> int:
        return int(str(self._store.value("decimals", DEFAULT_DECIMALS, int)))

    def set_decimals(self, decimals: int) -> None:
        self._store.setValue("decimals", decimals)
        self.decimals_changed.emit()

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", "system"))

    def set_theme(self, name: str) -> None:
        self._store.setValue("theme", name)
        self.theme_changed.emit()

    @property
    def last_folder(self) -> Path:
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        folder = Path(str(self._store.value("folder", documents)))
        return folder if folder.is_dir() else Path.home()

    def set_last_folder(self, folder: Path) -> None:
        self._store.setValue("folder", str(folder))
