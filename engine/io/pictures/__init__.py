"""Reading a folder of pictures as a table of ink densities. The caller supplies the image decoder."""
