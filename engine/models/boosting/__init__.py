"""Gradient boosting: small trees in turn, each fitted to the residuals that the earlier ones left."""
