"""From the flags to the project, and the model, that a command is about."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import DataError
from engine.evaluation.evaluation import table_to_test_on
from engine.evaluation.scheme import Scheme
from engine.messages import message
from engine.methods.registry import method_named, method_with_preset
from engine.project.file import FittedProject, is_project, load_project
from engine.project.project import Project, Recipe
from engine.table.column import Role
from engine.table.reading.reader import read_table
from engine.table.table import Table


def table_given(given: Namespace) -> Table:
    return _opened(given).table


def model_given(given: Namespace) -> FittedProject:
    """With the one model that is asked for, trained unless the file holds it."""
    opened = _opened(given)
    project = opened.project
    recipe = _recipe(project, given)
    recipe = replace(recipe, settings=recipe.settings.changed(dict(given.set)))
    scheme = project.scheme if given.test is None else Scheme.parse(given.test)
    saved, seed = project, project.seed if given.seed is None else given.seed
    project = Project(
        saved.table, (recipe,), scheme, seed, saved.test_table if scheme == saved.scheme else None
    )
    if scheme.has_its_own_table and project.test_table is None:
        project = project.with_scheme(scheme, table_to_test_on(project.table, scheme))
    model = opened.fitted.get(recipe.id)
    if model is None or (model.settings, saved.training_key) != (recipe.settings, project.training_key):
        if warning := recipe.method.warning(project.dataset(recipe), recipe.settings):
            print(warning, file=sys.stderr, flush=True)
        model = project.fit(recipe)
    return FittedProject(project, {recipe.id: model})


def _recipe(project: Project, given: Namespace) -> Recipe:
    """A saved model keeps its settings. A method that is named for a table starts from its defaults."""
    recipes = project.recipes or Project.first(project.table).recipes
    name = given.method or recipes[0].method_name
    if given.preset and not given.method and given.preset not in method_named(name).presets:
        name = method_with_preset(given.preset).name
    recipe = next((recipe for recipe in recipes if recipe.method_name == name), None)
    if recipe is None or (given.method and not is_project(Path(given.file))):
        recipe = project.with_model(name).recipes[-1]
    return replace(recipe, settings=recipe.method.preset(given.preset)) if given.preset else recipe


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
    return saved if table is saved.table else FittedProject(saved.project.with_table(table))


def _with_choices(table: Table, given: Namespace) -> Table:
    roles = [*given.role, *((name, Role.IGNORED) for name in given.ignore)]
    if given.target is not None:
        roles.insert(0, (given.target, Role.TARGET))
    for name, role in roles:
        table = table.with_role(name, role)
    for name, kind in given.kind:
        table = table.with_kind(name, kind)
    return table if table.target else table.with_guessed_target()
