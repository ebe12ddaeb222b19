"""The application and its main window: menus, docks, status bar and file commands."""
