"""The list of preparation steps, and the dialogs that add and edit them."""
