"""The methods: what they all share, the registry, and a folder for each family."""
