"""The code that runs inside the apps."""
