"""Every score, as the working that leads to it. Its value is that of the working's last figure."""
