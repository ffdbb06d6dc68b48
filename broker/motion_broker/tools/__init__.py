"""How a tool is declared, its arguments checked and its reply shaped."""
