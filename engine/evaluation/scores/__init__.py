"""Every score, as the working that leads to it. A score's value is the last result of its working."""
