"""The training rows and the schema of saved models, so that no later release finds them differently."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.data.row_counts import row_counts
from engine.data.table import Table
from engine.models.base import Model
from engine.models.mixins import rows_before_validation
from engine.preprocessing.dataset import (
    Dataset,
    build_dataset,
    encode_dataset,
    find_unused_codes,
    require_target,
)
from engine.preprocessing.sampling import stratified_sample
from engine.preprocessing.schema import Feature, Schema
from engine.project.archive import ArchiveReader, ArchiveWriter
from engine.project.project import ModelSpec, Project


def assign_dataset_keys(models: Iterable[Model]) -> dict[Model, str]:
    """Return the key of each model's saved dataset. Models with the same rows and schema share one."""
    keys: dict[tuple[Schema, bytes], str] = {}
    return {
        model: keys.setdefault((model.data.schema, rows_before_validation(model).tobytes()), str(len(keys)))
        for model in models
    }


def dataset_to_json(model: Model, key: str, archive: ArchiveWriter) -> dict[str, object]:
    """Return the JSON of a model's schema, and add the indices of its training rows to the archive."""
    schema = model.data.schema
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


def rebuild_format_1_dataset(project: Project, spec: ModelSpec) -> Dataset:
    """Return the training rows of a model of format 1, which did not save them.

    Its holdout was a plain stratified sample, which kept no groups together.
    """
    holdout = project.scheme.holdout
    if holdout is None or not spec.method.is_supervised:
        return project.build_dataset(spec)
    table = project.table
    target = require_target(table)
    rows = np.flatnonzero(~target.is_missing)
    strata = np.zeros(len(rows), np.intp) if target.kind.is_numeric else target.values[rows]
    rows = np.delete(rows, stratified_sample(strata, holdout.fraction(len(rows)), project.seed))
    return build_dataset(table, rows, seed=project.seed, holdout=holdout)


def _feature_from_json(entry: Any, table: Table, rows: IntArray) -> Feature:
    column = table.column(entry["name"])
    categories = tuple(map(str, entry["categories"]))
    words = tuple(map(str, entry["words"]))
    unused = find_unused_codes(column, rows)
    return Feature(
        column.name, column.kind, categories, words, is_ordinal=column.is_ordinal, unused_codes=unused
    )
