"""The working of gradient boosting."""
