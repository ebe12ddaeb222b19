"""A project together with its trained models, as it is saved and opened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.files import InputFile, is_same_file
from engine.messages import message
from engine.models.base import Model
from engine.models.mixins import given_rows
from engine.preprocessing.dataset import Dataset
from engine.project.project import ModelSpec, Project

_IS_THE_PROJECT = message("“{file}” is the project itself, and no export may replace that.")


@dataclass(frozen=True)
class ProjectFile:
    """A project's own file, as it was when it was last opened or saved."""

    path: Path
    revision: str  # a digest of its contents, which tells whether someone else has saved it since

    @property
    def as_input(self) -> InputFile:
        return InputFile(self.path, _IS_THE_PROJECT)


@dataclass(frozen=True, eq=False)
class FittedProject:
    """A project and its trained models. Its public members are `table`, `models`, `test` and `seed`."""

    project: Project
    fitted_models: Mapping[int, Model] = field(
        default_factory=dict
    )  # by recipe id; others are trained on demand
    chosen_id: int | None = None  # of the recipe that the user chose last
    file: ProjectFile | None = None

    @classmethod
    def from_models(cls, models: Sequence[Model]) -> "FittedProject":
        """Gather models that were trained on one table into a project."""
        fitted = dict(enumerate(models, 1))
        supervised = [model for model in models if model.method.is_supervised]
        given = [model.data.encode_rows(given_rows(model)) for model in supervised]
        learnt_from = {(data.schema, data.x.tobytes(), data.y.tobytes()) for data in given}
        data = next((model.data for model in (*supervised, *models)), None)
        if data is None or len(learnt_from) > 1 or not all(_is_of(model, data) for model in models):
            raise DataError(
                message("A project needs one or more models of the same table, target and seed."),
                message("Save other models in a project of their own."),
            )
        recipes = tuple(ModelSpec(id, model.method.name, model.settings) for id, model in fitted.items())
        return cls(Project(data.table, recipes, _scheme_of(data), data.seed), fitted)

    @property
    def table(self) -> Table:
        """The table that the models were trained on."""
        return self.project.table

    @property
    def models(self) -> list[Model]:
        """Every model, in the order of the window's list. One that was saved untrained is trained now."""
        return [self.get_or_fit_model(recipe) for recipe in self.project.specs]

    @property
    def test(self) -> str:
        """How the models are tested, in the form that `evaluate` and `--test` take."""
        scheme = self.project.scheme
        test_table = self.project.test_table
        if scheme.kind is ValidationKind.FILE and test_table is not None:
            path = test_table.source.path
            if not is_same_file(Path(scheme.name), Path(path)):
                scheme = replace(scheme, name=path)
        return str(scheme)

    @property
    def seed(self) -> int:
        """The seed for all that is random in training and testing."""
        return self.project.seed

    @property
    def chosen_spec(self) -> ModelSpec | None:
        """The recipe that the user chose last, or else the first."""
        return self.project.find_spec(self.chosen_id) or next(iter(self.project.specs), None)

    def find_spec_by_method(self, method_name: str) -> ModelSpec | None:
        """Return the chosen recipe if it is of this method, and else the first that is."""
        recipes = filter(None, (self.chosen_spec, *self.project.specs))
        return next((recipe for recipe in recipes if recipe.method_name == method_name), None)

    def get_or_fit_model(self, recipe: ModelSpec) -> Model:
        return self.fitted_models.get(recipe.id) or self.project.fit(recipe)

    def input_files(self) -> list[InputFile]:
        """Return the source, the test file and the project's own file, which no export may replace."""
        files = self.project.input_files()
        if self.file:
            files.append(self.file.as_input)
        return files


def _scheme_of(data: Dataset) -> ValidationScheme:
    if data.holdout:
        return ValidationScheme(ValidationKind.HOLDOUT, data.holdout)
    return ValidationScheme.from_split_column(data.split_column) if data.split_column else ValidationScheme()


def _is_of(model: Model, data: Dataset) -> bool:
    """Return whether the model would be trained on the same inputs in a project of `data`."""
    if model.method.is_supervised:
        return model.data.seed == data.seed
    own = model.method.build_dataset(data.table, data.split_column)
    is_alike = own.schema.inputs == model.data.schema.inputs and own.x.tobytes() == model.data.x.tobytes()
    return is_alike and model.data.seed == data.seed
