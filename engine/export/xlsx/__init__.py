"""The writing of .xlsx files, which knows nothing of models."""
