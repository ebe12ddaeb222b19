"""Reading tables: a file's bytes become a sheet of cells, and then the table is found within the sheet."""
