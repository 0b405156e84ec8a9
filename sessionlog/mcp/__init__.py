"""The MCP server, through which any agent can recall the work of any other."""
