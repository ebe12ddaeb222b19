"""Testing a method on rows that it was not trained on."""
