"""Stand-ins for the apps. They import nothing from the rest of the project."""
