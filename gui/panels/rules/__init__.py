"""What a model comes down to: its rules, and the columns that matter."""
