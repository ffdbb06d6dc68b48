"""The MCP server, routing, outcomes and command line. Knows no app."""
