"""The MCP server, routing, outcomes and command line. Knows no app."""

__version__ = "0.1.0"
