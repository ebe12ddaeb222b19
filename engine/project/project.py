from bisect import bisect_left
from dataclasses import dataclass, replace

from engine.arrays import Ints
from engine.evaluation.evaluation import Evaluation, evaluate
from engine.evaluation.notes import MOST_ROWS_OF_AN_EXERCISE
from engine.evaluation.scheme import Scheme
from engine.features.dataset import Dataset, dataset_of, kept_for_testing
from engine.features.schema import Task, task_of
from engine.files import InputFile
from engine.messages import Message, _
from engine.methods.model import Method, Model
from engine.methods.registry import METHODS, method_named
from engine.methods.settings import Choice, Settings
from engine.progress import Progress, unwatched
from engine.table.column import Kind, Role
from engine.table.marks import is_test, marks_column
from engine.table.source import HOLDS_THE_TEST_ROWS
from engine.table.table import Table

_ROWS_FOR_FEWER_FOLDS = (2_000, 20_000)  # a large table needs fewer, and each takes longer


@dataclass(frozen=True)
class Recipe:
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
    recipes: tuple[Recipe, ...] = ()
    scheme: Scheme = Scheme()
    seed: int = 0
    test_table: Table | None = None  # the sheet or file that the scheme names, as it was when chosen

    @classmethod
    def first(cls, table: Table) -> "Project":
        """An exercise gets the textbook's tree. A larger table gets a pruned one, and a text naive Bayes."""
        marks = marks_column(table)
        has_a_test = marks is not None and not marks.role_is_chosen and 0 < is_test(marks).sum() < len(table)
        if marks and table.target and table.target.gaps[is_test(marks)].all():
            has_a_test = False  # those rows are questions
        project = cls(table, scheme=Scheme.marked(marks.name) if marks and has_a_test else Scheme())
        has_a_text = any(column.kind is Kind.TEXT for column in table.with_role_of(Role.INPUT))
        if has_a_text and task_of(table) is Task.CLASSES:
            return project.with_model("naive-bayes")
        if len(table) > MOST_ROWS_OF_AN_EXERCISE:
            folds = (10, 5, 3)[bisect_left(_ROWS_FOR_FEWER_FOLDS, len(table))]
            return project.with_model("cart", pruning="cost_complexity", pruning_folds=folds)
        has_numbers = any(c.kind.is_ordered for c in table.columns if c.role in (Role.INPUT, Role.TARGET))
        return project.with_model("cart" if has_numbers else "id3")

    def dataset(self, recipe: Recipe | None = None) -> Dataset:
        make = recipe.method.dataset if recipe else dataset_of
        return make(self.table, marks=self.scheme.marks, seed=self.seed, holdout=self.scheme.holdout)

    @property
    def training_key(self) -> tuple[object, ...]:
        """All that a fitted model depends on, but for its recipe."""
        return self.table, self.scheme.marks, self.scheme.holdout, self.seed

    def input_files(self) -> list[InputFile]:
        """Return the source and the test file, which nothing may replace."""
        files = self.table.source.input_files()
        if self.test_table is not None:
            files += self.test_table.source.input_files(HOLDS_THE_TEST_ROWS)
        return files

    def test_rows(self) -> Ints:
        return kept_for_testing(self.table, self.scheme.marks, self.scheme.holdout, self.seed)

    def test(self, model: Model, progress: Progress = unwatched) -> Evaluation | None:
        if not model.method.needs_a_target:
            return None
        return evaluate(model, str(self.scheme), seed=self.seed, against=self.test_table, progress=progress)

    def with_scheme(self, scheme: Scheme, test_table: Table | None = None) -> "Project":
        return replace(self, scheme=scheme, test_table=test_table)

    def fit(self, recipe: Recipe, progress: Progress = unwatched) -> Model:
        return recipe.method.fit(self.dataset(recipe), recipe.settings, progress)

    def recipe(self, id: int | None) -> Recipe | None:
        return next((recipe for recipe in self.recipes if recipe.id == id), None)

    def name_of(self, recipe: Recipe) -> str:
        """The method's title. A later model of the same method adds the choice that marks it, or a number."""
        alike = self._of_the_same_method(recipe)
        title, place = recipe.method.title.text(), [other.id for other in alike].index(recipe.id)
        if not place:
            return title
        marks = list(map(self._mark_of, alike))
        is_marked = marks[place] and marks.count(marks[place]) == 1
        return _("{method} ({n})", method=title, n=marks[place] if is_marked else place + 1)

    def _of_the_same_method(self, recipe: Recipe) -> list[Recipe]:
        return [other for other in self.recipes if other.method_name == recipe.method_name]

    def _mark_of(self, recipe: Recipe) -> str:
        usual = recipe.method.defaults.in_force(task_of(self.table))
        choices = {each.label for each in recipe.settings.declarations().values() if isinstance(each, Choice)}
        apart = (each for each in self.what_sets_apart(recipe) if each[0] in choices and each not in usual)
        return next((str(value) for _label, value in apart), "")

    def what_sets_apart(self, recipe: Recipe) -> list[tuple[Message, Message | int]]:
        """Its settings that differ among the models of its method."""
        task = task_of(self.table)
        every = [dict(other.settings.in_force(task)) for other in self._of_the_same_method(recipe)]
        return [
            (name, value)
            for name, value in recipe.settings.in_force(task)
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
            replace(recipe, settings=recipe.settings.with_names(renamed)) for recipe in self.recipes
        )
        marks = marks_column(table) if self.scheme.marks else None
        scheme = Scheme.marked(marks.name) if marks else Scheme() if self.scheme.marks else self.scheme
        return replace(self, table=table, recipes=recipes, scheme=scheme)

    def with_model(self, method: str, **settings: object) -> "Project":
        id = max((recipe.id for recipe in self.recipes), default=0) + 1
        added = Recipe(id, method, method_named(method).defaults.changed(settings))
        return replace(self, recipes=(*self.recipes, added))

    def with_all_methods(self) -> "Project":
        """A model for every method that suits the table and has none yet. The guess is always on show."""
        project, present = self, {recipe.method_name for recipe in self.recipes}
        for name, method in METHODS.items():
            if (
                name not in (*present, "majority")
                and method.needs_a_target
                and not method.objection(self.table)
            ):
                project = project.with_model(name)
        return project

    def without_model(self, id: int) -> "Project":
        return replace(self, recipes=tuple(recipe for recipe in self.recipes if recipe.id != id))

    def with_settings(self, id: int, settings: Settings) -> "Project":
        return replace(
            self, recipes=tuple(replace(r, settings=settings) if r.id == id else r for r in self.recipes)
        )
