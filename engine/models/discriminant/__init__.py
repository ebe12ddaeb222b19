"""Methods that measure a case against the middle of each class: nearest mean, LDA and QDA."""
