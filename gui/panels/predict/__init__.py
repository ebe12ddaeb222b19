"""The models' predictions for new cases."""
