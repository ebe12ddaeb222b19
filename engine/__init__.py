"""Chalktree's engine. The names below are its public interface; everything else may change."""

from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.validation import evaluate
from engine.export.report.builder import export_report
from engine.io.reader import read_table
from engine.models.registry import train
from engine.project.file import load_project, save_project

__all__ = [
    "DataError",
    "Table",
    "evaluate",
    "export_report",
    "load_project",
    "read_table",
    "save_project",
    "train",
]
