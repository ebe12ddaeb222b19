"""Saving and opening a .chalktree file. docs/project-format.md describes it."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from engine.errors import DataError
from engine.evaluation.scheme import Scheme, Way
from engine.features.dataset import Dataset
from engine.files import WriteError, reading, replacing
from engine.messages import message
from engine.methods.model import Model
from engine.methods.registry import METHODS
from engine.progress import Progress, unwatched
from engine.project.archive import ArchiveReader, ArchiveWriter
from engine.project.project import Project, Recipe
from engine.project.table_format import table_entry, table_from
from engine.table.table import Table
from engine.version import VERSION

SUFFIX = ".chalktree"
FORMAT_VERSION = 1
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, AttributeError, RuntimeError)


class _TooNewError(DataError):
    def __init__(self, path: Path, document: Any) -> None:
        super().__init__(
            message(
                "“{file}” was saved by a newer Chalktree ({theirs}) than this one ({ours}).",
                file=path.name,
                theirs=str(document.get("saved_by", "?")),
                ours=VERSION,
            ),
            message("Update Chalktree to open it."),
        )


@dataclass(frozen=True, eq=False)
class FittedProject:
    """Its public face is `table`, `models`, `test` and `seed`."""

    project: Project
    fitted: Mapping[int, Model] = field(default_factory=dict)  # by recipe; any other is trained when needed

    @property
    def table(self) -> Table:
        return self.project.table

    @property
    def models(self) -> list[Model]:
        return [self.fitted.get(recipe.id) or self.project.fit(recipe) for recipe in self.project.recipes]

    @property
    def test(self) -> str:
        return str(self.project.scheme)

    @property
    def seed(self) -> int:
        return self.project.seed


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(
    models: Model | Sequence[Model] | FittedProject,
    path: str | PathLike[str],
    *,
    progress: Progress = unwatched,
) -> None:
    """Save a model, several trained on one table, or what `load_project` gave."""
    path, whole = Path(path), models if isinstance(models, FittedProject) else _gathered(models)
    if not is_project(path):
        raise WriteError(
            message("“{file}” is not named as a project.", file=path.name),
            message("Give a name that ends in .chalktree."),
        )
    project = whole.project
    with replacing(path) as stream, (archive := ArchiveWriter(stream)).package:
        archive.put_document(
            {
                "format": FORMAT_VERSION,
                "saved_by": VERSION,
                "test": whole.test,
                "seed": project.seed,
                "models": [_model_entry(r, whole.fitted.get(r.id), archive) for r in project.recipes],
                "table": table_entry(project.table, archive, path.absolute().parent, progress),
                "test_table": None
                if project.test_table is None
                else table_entry(project.test_table, archive, path.absolute().parent, unwatched, "test/"),
            }
        )


def load_project(path: str | PathLike[str]) -> FittedProject:
    path = Path(path)
    with reading(path) as stream:
        try:
            return _loaded(ArchiveReader(stream), path)
        except _TooNewError:
            raise
        except _DAMAGE as error:
            raise DataError(
                message("“{file}” is damaged, or is not a Chalktree project.", file=path.name),
                message("Ask for a fresh copy, or open the table that it was made from."),
            ) from error


def _gathered(models: Model | Sequence[Model]) -> FittedProject:
    fitted = dict(enumerate([models] if isinstance(models, Model) else models, 1))
    tested = [model for model in fitted.values() if model.method.needs_a_target]
    given = [model.data.on_rows(model.given_rows) for model in tested]
    learnt_from = {(data.schema, data.x.tobytes(), data.y.tobytes()) for data in given}
    data = next((model.data for model in (*tested, *fitted.values())), None)
    if data is None or len(learnt_from) > 1 or not all(_is_of(model, data) for model in fitted.values()):
        raise DataError(
            message("A project needs one or more models of the same table, target and seed."),
            message("Save other models in a project of their own."),
        )
    recipes = tuple(Recipe(id, model.method.name, model.settings) for id, model in fitted.items())
    scheme = (
        Scheme(Way.HOLDOUT, data.holdout)
        if data.holdout
        else Scheme.marked(data.marks)
        if data.marks
        else Scheme()
    )
    return FittedProject(Project(data.table, recipes, scheme, data.seed), fitted)


def _is_of(model: Model, data: Dataset) -> bool:
    """Whether a model with no target would be trained on the same inputs in a project of `data`."""
    if model.method.needs_a_target:
        return model.data.seed == data.seed
    own = model.method.dataset(data.table, data.marks)
    is_alike = own.schema.inputs == model.data.schema.inputs and own.x.tobytes() == model.data.x.tobytes()
    return is_alike and model.data.seed == data.seed


def _model_entry(recipe: Recipe, model: Model | None, archive: ArchiveWriter) -> dict[str, object]:
    arrays = model and {n: archive.put_array(f"models/{recipe.id}/{n}", a) for n, a in model.arrays().items()}
    return {
        "id": recipe.id,
        "method": recipe.method_name,
        "settings": asdict(recipe.settings),
        "arrays": arrays,
    }


def _loaded(archive: ArchiveReader, path: Path) -> FittedProject:
    document = archive.document()
    if document["format"] > FORMAT_VERSION or any(m["method"] not in METHODS for m in document["models"]):
        raise _TooNewError(path, document)
    recipes = tuple(
        Recipe(
            int(entry["id"]), entry["method"], METHODS[entry["method"]].defaults.changed(entry["settings"])
        )
        for entry in document["models"]
    )
    table = table_from(document["table"], archive, path.absolute().parent)
    test_table = (
        table_from(entry, archive, path.absolute().parent) if (entry := document.get("test_table")) else None
    )
    project = Project(table, recipes, Scheme.parse(document["test"]), int(document["seed"]), test_table)
    saved = [
        (r, entry["arrays"]) for r, entry in zip(recipes, document["models"], strict=True) if entry["arrays"]
    ]
    fitted, datasets = {}, dict[bool, Dataset]()
    for recipe, names in saved:
        if (kind := recipe.method.needs_a_target) not in datasets:
            datasets[kind] = project.dataset(recipe)
        arrays = {name: archive.array(part) for name, part in names.items()}
        fitted[recipe.id] = recipe.method.restore(recipe.method, datasets[kind], recipe.settings, arrays)
    return FittedProject(project, fitted)
