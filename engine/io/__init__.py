"""From a file to a table: bytes to a sheet of cells, then the table within the sheet."""
