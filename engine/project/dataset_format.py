"""The training rows and the schema of saved models, so that no later release finds them differently."""

from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.data.row_counts import row_counts
from engine.data.table import Table
from engine.models.base import Model
from engine.models.mixins import rows_before_validation
from engine.preprocessing.dataset import Dataset, encode_dataset, find_unused_codes
from engine.preprocessing.schema import Feature, Schema
from engine.project.archive import ArchiveReader, ArchiveWriter
from engine.project.project import Project


def dataset_key(is_supervised: bool) -> str:
    """Return the key of a saved dataset. Supervised models all share one, and the others share another."""
    return "supervised" if is_supervised else "unsupervised"


def dataset_to_json(model: Model, archive: ArchiveWriter) -> dict[str, object]:
    """Return the JSON of a model's schema, and add the indices of its training rows to the archive."""
    schema = model.data.schema
    key = dataset_key(model.method.is_supervised)
    inputs = [
        {"name": feature.name, "categories": feature.categories, "words": feature.vocabulary}
        for feature in schema.inputs
    ]
    return {
        "rows": archive.add_array(f"datasets/{key}/rows", rows_before_validation(model)),
        "inputs": inputs,
        "target": schema.target if schema.is_supervised else None,
        "classes": schema.classes,
    }


def dataset_from_json(entry: Any, archive: ArchiveReader, project: Project) -> Dataset:
    """Rebuild a saved dataset. Raise ValueError if the entry does not fit the project's table."""
    table = project.table
    rows = archive.read_array(entry["rows"], "i").ravel()
    if not 0 < len(rows) <= row_counts(table).sum() or rows.min() < 0 or rows.max() >= len(table):
        raise ValueError("The training rows are not in the table.")
    inputs = tuple(_feature_from_json(feature, table, rows) for feature in entry["inputs"])
    has_target = entry["target"] is not None
    schema = Schema(inputs, entry["target"] or "", tuple(map(str, entry["classes"])), has_target)
    if has_target and table.column(schema.target).is_missing[rows].any():
        raise ValueError("A training row has no answer.")
    data = encode_dataset(
        table, schema, rows.astype(np.intp), project.scheme.split_column, project.seed, project.scheme.holdout
    )
    if schema.classes and data.y.min() < 0:
        raise ValueError("A training row has a class that the models do not know.")
    return data


def _feature_from_json(entry: Any, table: Table, rows: IntArray) -> Feature:
    column = table.column(entry["name"])
    categories = tuple(map(str, entry["categories"]))
    words = tuple(map(str, entry["words"]))
    unused = find_unused_codes(column, rows)
    return Feature(
        column.name, column.kind, categories, words, is_ordinal=column.is_ordinal, unused_codes=unused
    )
