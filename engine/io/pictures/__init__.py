"""A folder of pictures as a table of ink densities. Whoever calls decodes the files."""
