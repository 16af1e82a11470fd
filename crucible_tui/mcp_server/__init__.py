"""The MCP server: a front end for the user's coding agent."""
