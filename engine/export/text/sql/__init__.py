"""A model's prediction as one SQL expression, for each kind of database."""
