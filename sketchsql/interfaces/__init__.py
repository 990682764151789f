"""The command line, the prompt, HTTP and MCP."""
