"""The scatter plot with the model's regions."""
