"""From the flags to the project, and the model, that a command is about."""

import sys
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.data.column import ColumnRole
from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.evaluation import read_test_table
from engine.evaluation.scheme import ValidationScheme
from engine.files import InputFile, OutputFile
from engine.io.reader import read_table
from engine.messages import message
from engine.models.base import Model
from engine.models.registry import find_method_with_preset, get_method
from engine.project.file import is_project_path, load_project
from engine.project.fitted import FittedProject
from engine.project.project import ModelSpec, Project


def table_from_args(given: Namespace) -> Table:
    return _opened(given).table


@dataclass(frozen=True)
class CommandRequest:
    """What a command's flags ask for, before anything is trained."""

    fitted_project: (
        FittedProject  # with the changes that the flags make, and the wanted model as the chosen one
    )
    spec: ModelSpec
    input_files: list[InputFile]

    def output_file(self, name: str) -> OutputFile:
        return OutputFile(Path(name), self.input_files)

    def get_or_fit_model(self) -> Model:
        """Return the wanted model, which is trained unless the project holds it."""
        if model := self.fitted_project.fitted_models.get(self.spec.id):
            return model
        project = self.fitted_project.project
        if warning := self.spec.method.slow_training_warning(
            project.build_dataset(self.spec), self.spec.settings
        ):
            print(warning, file=sys.stderr, flush=True)
        return project.fit(self.spec)


def request_from_args(given: Namespace) -> CommandRequest:
    """A project keeps its other models, and those that the flags do not affect stay trained."""
    opened = _opened(given)
    project, recipe = _with_recipe(opened, given)
    if given.seed is not None:
        project = replace(project, seed=given.seed)
    if given.test is not None and (scheme := ValidationScheme.parse(given.test)) != project.scheme:
        project = project.with_scheme(scheme)
    if project.scheme.uses_test_table and project.test_table is None:
        project = project.with_scheme(project.scheme, read_test_table(project.table, project.scheme))
    unaffected = {
        id: model
        for id, model in opened.fitted_models.items()
        if project.training_key == opened.project.training_key
        and project.find_spec(id) == opened.project.find_spec(id)
    }
    fitted = replace(opened, project=project, fitted_models=unaffected, chosen_id=recipe.id)
    return CommandRequest(fitted, recipe, [*opened.input_files(), *project.input_files()])


def _with_recipe(opened: FittedProject, given: Namespace) -> tuple[Project, ModelSpec]:
    """A saved model keeps its settings. A method that is named for a table starts from its defaults."""
    project = opened.project
    if not project.specs:
        project = replace(project, specs=Project.default_for_table(project.table).specs)
    name = given.method or (opened.chosen_spec or project.specs[0]).method_name
    if given.preset and not given.method and given.preset not in get_method(name).presets:
        name = find_method_with_preset(given.preset).name
    recipe = replace(opened, project=project).find_spec_by_method(name)
    if opened.file is None and (given.method or recipe is None):
        project = replace(project, specs=())
        recipe = None
    if recipe is None:
        project = project.with_model(name)
        recipe = project.specs[-1]
    settings = recipe.method.preset(given.preset) if given.preset else recipe.settings
    recipe = replace(recipe, settings=settings.with_values(dict(given.set)))
    return project.with_settings(recipe.id, recipe.settings), recipe


def read_options_from_args(given: Namespace) -> dict[str, Any]:
    return {
        "sheet": given.sheet,
        "cells": given.range,
        "header_row": given.header_row,
        "separator": given.separator,
        "encoding": given.encoding,
        "skip_cleanups": given.skip_cleanup,
    }


def _opened(given: Namespace) -> FittedProject:
    reading = read_options_from_args(given)
    if not is_project_path(Path(given.file)):
        return FittedProject(
            Project.default_for_table(_with_choices(read_table(given.file, **reading), given))
        )
    if any(value not in (None, []) for value in reading.values()):
        raise DataError(
            message("A project holds a table that has been read already."),
            message("Leave out the flags for reading, or give the original file."),
        )
    saved = load_project(given.file)
    table = _with_choices(saved.table, given)
    return (
        saved
        if table is saved.table
        else replace(saved, project=saved.project.with_table(table), fitted_models={})
    )


def _with_choices(table: Table, given: Namespace) -> Table:
    roles = [*given.role, *((name, ColumnRole.IGNORED) for name in given.ignore)]
    if given.target is not None:
        roles.insert(0, (given.target, ColumnRole.TARGET))
    for name, role in roles:
        table = table.with_role(name, role)
    for name, kind in given.kind:
        table = table.with_kind(name, kind)
    return table if table.target else table.with_inferred_target()
