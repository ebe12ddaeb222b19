"""Taking results out of the app."""
