from bisect import bisect_left
from dataclasses import dataclass, replace

from engine.arrays import IntArray
from engine.data.column import ColumnKind, ColumnRole
from engine.data.source import TEST_FILE_OVERWRITE_MESSAGE
from engine.data.split_column import find_split_column, mask_test_rows
from engine.data.table import Table
from engine.evaluation.evaluation import Evaluation, evaluate
from engine.evaluation.notes import MAX_HOMEWORK_ROWS
from engine.evaluation.scheme import ValidationScheme
from engine.files import InputFile
from engine.messages import Message, _
from engine.models.base import Method, Model
from engine.models.registry import METHODS, get_method
from engine.models.settings import ChoiceSetting, Settings
from engine.preprocessing.dataset import Dataset, build_dataset, select_test_rows
from engine.preprocessing.schema import Task, infer_task
from engine.progress import Progress, ignore_progress

_ROWS_FOR_FEWER_FOLDS = (2_000, 20_000)  # a large table needs fewer, and each takes longer


@dataclass(frozen=True)
class ModelSpec:
    """One of the project's models, before it is trained."""

    id: int
    method_name: str
    settings: Settings

    @property
    def method(self) -> Method:
        return METHODS[self.method_name]


@dataclass(frozen=True)
class Project:
    table: Table
    specs: tuple[ModelSpec, ...] = ()
    scheme: ValidationScheme = ValidationScheme()
    seed: int = 0
    test_table: Table | None = None  # the sheet or file that the scheme names, as it was when chosen

    @classmethod
    def default_for_table(cls, table: Table) -> "Project":
        """An exercise gets the textbook's tree. A larger table gets a pruned one, and a text naive Bayes."""
        marks = find_split_column(table)
        has_a_test = (
            marks is not None and not marks.role_set_by_user and 0 < mask_test_rows(marks).sum() < len(table)
        )
        if marks and table.target and table.target.is_missing[mask_test_rows(marks)].all():
            has_a_test = False  # those rows are questions
        project = cls(
            table,
            scheme=ValidationScheme.from_split_column(marks.name)
            if marks and has_a_test
            else ValidationScheme(),
        )
        has_a_text = any(
            column.kind is ColumnKind.TEXT for column in table.columns_with_role(ColumnRole.INPUT)
        )
        if has_a_text and infer_task(table) is Task.CLASSIFICATION:
            return project.with_model("naive-bayes")
        if len(table) > MAX_HOMEWORK_ROWS:
            folds = (10, 5, 3)[bisect_left(_ROWS_FOR_FEWER_FOLDS, len(table))]
            return project.with_model("cart", pruning="cost_complexity", pruning_folds=folds)
        has_numbers = any(
            c.kind.is_numeric for c in table.columns if c.role in (ColumnRole.INPUT, ColumnRole.TARGET)
        )
        return project.with_model("cart" if has_numbers else "id3")

    def build_dataset(self, recipe: ModelSpec | None = None) -> Dataset:
        make = recipe.method.build_dataset if recipe else build_dataset
        return make(self.table, marks=self.scheme.split_column, seed=self.seed, holdout=self.scheme.holdout)

    @property
    def training_key(self) -> tuple[object, ...]:
        """All that a fitted model depends on, but for its recipe."""
        return self.table, self.scheme.split_column, self.scheme.holdout, self.seed

    def input_files(self) -> list[InputFile]:
        """Return the source and the test file, which nothing may replace."""
        files = self.table.source.input_files()
        if self.test_table is not None:
            files += self.test_table.source.input_files(TEST_FILE_OVERWRITE_MESSAGE)
        return files

    def test_rows(self) -> IntArray:
        return select_test_rows(self.table, self.scheme.split_column, self.scheme.holdout, self.seed)

    def evaluate_model(self, model: Model, progress: Progress = ignore_progress) -> Evaluation | None:
        if not model.method.is_supervised:
            return None
        return evaluate(model, str(self.scheme), seed=self.seed, against=self.test_table, progress=progress)

    def with_scheme(self, scheme: ValidationScheme, test_table: Table | None = None) -> "Project":
        return replace(self, scheme=scheme, test_table=test_table)

    def fit(self, recipe: ModelSpec, progress: Progress = ignore_progress) -> Model:
        return recipe.method.fit(self.build_dataset(recipe), recipe.settings, progress)

    def find_spec(self, id: int | None) -> ModelSpec | None:
        return next((recipe for recipe in self.specs if recipe.id == id), None)

    def model_name(self, recipe: ModelSpec) -> str:
        """The method's title. A later model of the same method adds the choice that marks it, or a number."""
        alike = self._of_the_same_method(recipe)
        title, place = recipe.method.title.text(), [other.id for other in alike].index(recipe.id)
        if not place:
            return title
        marks = list(map(self._mark_of, alike))
        is_marked = marks[place] and marks.count(marks[place]) == 1
        return _("{method} ({n})", method=title, n=marks[place] if is_marked else place + 1)

    def _of_the_same_method(self, recipe: ModelSpec) -> list[ModelSpec]:
        return [other for other in self.specs if other.method_name == recipe.method_name]

    def _mark_of(self, recipe: ModelSpec) -> str:
        usual = recipe.method.defaults.describe_active(infer_task(self.table))
        choices = {
            each.label for each in recipe.settings.declarations().values() if isinstance(each, ChoiceSetting)
        }
        apart = (
            each for each in self.distinguishing_settings(recipe) if each[0] in choices and each not in usual
        )
        return next((str(value) for _label, value in apart), "")

    def distinguishing_settings(self, recipe: ModelSpec) -> list[tuple[Message, Message | int]]:
        """Its settings that differ among the models of its method."""
        task = infer_task(self.table)
        every = [dict(other.settings.describe_active(task)) for other in self._of_the_same_method(recipe)]
        return [
            (name, value)
            for name, value in recipe.settings.describe_active(task)
            if any(other.get(name, value) != value for other in every)
        ]

    def with_table(self, table: Table) -> "Project":
        """Settings and a test on marked rows follow a column through a renaming. The test ends with it."""
        names, present = (
            {(column.id, column.cells): column.name for column in table.columns},
            set(table.names),
        )
        kept = (column for column in self.table.columns if column.name not in present)
        renamed = {c.name: names[c.id, c.cells] for c in kept if (c.id, c.cells) in names}
        recipes = tuple(
            replace(recipe, settings=recipe.settings.with_renamed_columns(renamed)) for recipe in self.specs
        )
        marks = find_split_column(table) if self.scheme.split_column else None
        scheme = (
            ValidationScheme.from_split_column(marks.name)
            if marks
            else ValidationScheme()
            if self.scheme.split_column
            else self.scheme
        )
        return replace(self, table=table, specs=recipes, scheme=scheme)

    def with_model(self, method: str, **settings: object) -> "Project":
        id = max((recipe.id for recipe in self.specs), default=0) + 1
        added = ModelSpec(id, method, get_method(method).defaults.with_values(settings))
        return replace(self, specs=(*self.specs, added))

    def with_all_methods(self) -> "Project":
        """A model for every method that suits the table and has none yet. The guess is always on show."""
        project, present = self, {recipe.method_name for recipe in self.specs}
        for name, method in METHODS.items():
            if (
                name not in (*present, "majority")
                and method.is_supervised
                and not method.data_error(self.table)
            ):
                project = project.with_model(name)
        return project

    def without_model(self, id: int) -> "Project":
        return replace(self, specs=tuple(recipe for recipe in self.specs if recipe.id != id))

    def with_settings(self, id: int, settings: Settings) -> "Project":
        return replace(
            self, specs=tuple(replace(r, settings=settings) if r.id == id else r for r in self.specs)
        )
