"""What the methods that are no trees share."""
