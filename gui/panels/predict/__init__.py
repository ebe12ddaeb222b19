"""The models' answers for new cases."""
