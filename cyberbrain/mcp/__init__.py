"""The MCP server: tools that read and propose, and none that decides."""
