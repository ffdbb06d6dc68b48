"""The MCP server, routing, outcomes and command line. Knows no app."""

__version__ = "0.2.0"
