"""The `motion-broker` command. `parser.py` lists the commands, and names the file of each."""
