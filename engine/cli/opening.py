"""From the flags to the project, and the model, that a command is about."""

import sys
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.errors import DataError
from engine.evaluation.evaluation import table_to_test_on
from engine.evaluation.scheme import Scheme
from engine.files import InputFile, OutputFile
from engine.messages import message
from engine.methods.model import Model
from engine.methods.registry import method_named, method_with_preset
from engine.project.file import is_project, load_project
from engine.project.fitted import FittedProject
from engine.project.project import Project, Recipe
from engine.table.column import Role
from engine.table.reading.reader import read_table
from engine.table.table import Table


def table_given(given: Namespace) -> Table:
    return _opened(given).table


@dataclass(frozen=True)
class Request:
    """What a command's flags ask for, before anything is trained."""

    fitted: FittedProject  # with the changes that the flags make, and the wanted model as the chosen one
    recipe: Recipe
    input_files: list[InputFile]

    def output(self, name: str) -> OutputFile:
        return OutputFile(Path(name), self.input_files)

    def model(self) -> Model:
        """Return the wanted model, which is trained unless the project holds it."""
        if model := self.fitted.fitted.get(self.recipe.id):
            return model
        project = self.fitted.project
        if warning := self.recipe.method.warning(project.dataset(self.recipe), self.recipe.settings):
            print(warning, file=sys.stderr, flush=True)
        return project.fit(self.recipe)


def request_given(given: Namespace) -> Request:
    """A project keeps its other models, and those that the flags do not affect stay trained."""
    opened = _opened(given)
    project, recipe = _with_recipe(opened, given)
    if given.seed is not None:
        project = replace(project, seed=given.seed)
    if given.test is not None and (scheme := Scheme.parse(given.test)) != project.scheme:
        project = project.with_scheme(scheme)
    if project.scheme.has_its_own_table and project.test_table is None:
        project = project.with_scheme(project.scheme, table_to_test_on(project.table, project.scheme))
    unaffected = {
        id: model
        for id, model in opened.fitted.items()
        if project.training_key == opened.project.training_key
        and project.recipe(id) == opened.project.recipe(id)
    }
    fitted = replace(opened, project=project, fitted=unaffected, chosen_id=recipe.id)
    return Request(fitted, recipe, [*opened.input_files(), *project.input_files()])


def _with_recipe(opened: FittedProject, given: Namespace) -> tuple[Project, Recipe]:
    """A saved model keeps its settings. A method that is named for a table starts from its defaults."""
    project = opened.project
    if not project.recipes:
        project = replace(project, recipes=Project.first(project.table).recipes)
    name = given.method or (opened.chosen or project.recipes[0]).method_name
    if given.preset and not given.method and given.preset not in method_named(name).presets:
        name = method_with_preset(given.preset).name
    recipe = replace(opened, project=project).recipe_of_method(name)
    if opened.file is None and (given.method or recipe is None):
        project = replace(project, recipes=())
        recipe = None
    if recipe is None:
        project = project.with_model(name)
        recipe = project.recipes[-1]
    settings = recipe.method.preset(given.preset) if given.preset else recipe.settings
    recipe = replace(recipe, settings=settings.changed(dict(given.set)))
    return project.with_settings(recipe.id, recipe.settings), recipe


def reading_given(given: Namespace) -> dict[str, Any]:
    return {
        "sheet": given.sheet,
        "cells": given.range,
        "header_row": given.header_row,
        "separator": given.separator,
        "encoding": given.encoding,
        "skip_cleanups": given.skip_cleanup,
    }


def _opened(given: Namespace) -> FittedProject:
    reading = reading_given(given)
    if not is_project(Path(given.file)):
        return FittedProject(Project.first(_with_choices(read_table(given.file, **reading), given)))
    if any(value not in (None, []) for value in reading.values()):
        raise DataError(
            message("A project holds a table that has been read already."),
            message("Leave out the flags for reading, or give the original file."),
        )
    saved = load_project(given.file)
    table = _with_choices(saved.table, given)
    return (
        saved if table is saved.table else replace(saved, project=saved.project.with_table(table), fitted={})
    )


def _with_choices(table: Table, given: Namespace) -> Table:
    roles = [*given.role, *((name, Role.IGNORED) for name in given.ignore)]
    if given.target is not None:
        roles.insert(0, (given.target, Role.TARGET))
    for name, role in roles:
        table = table.with_role(name, role)
    for name, kind in given.kind:
        table = table.with_kind(name, kind)
    return table if table.target else table.with_guessed_target()
