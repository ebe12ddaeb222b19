"""Methods that classify a case by its distance from each class's mean: nearest mean, LDA and QDA."""
