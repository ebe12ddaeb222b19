"""Chalktree's engine. The names below are its public interface; everything else may change."""

from engine.errors import DataError
from engine.evaluation.evaluation import evaluate
from engine.export.report import export_report
from engine.methods.registry import train
from engine.project.file import load_project, save_project
from engine.table.reading.reader import read_table
from engine.table.table import Table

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
