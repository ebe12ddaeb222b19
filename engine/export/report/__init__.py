"""The Excel report on a model, with one module for each kind of sheet."""
