"""One adapter per app: its tools, and how its hosts are found and woken."""
