"""The learning methods: their shared interfaces, the registry, and a folder for each family."""
