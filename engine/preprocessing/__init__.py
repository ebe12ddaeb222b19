"""What a method learns from: the inputs of the training rows, as arrays."""
