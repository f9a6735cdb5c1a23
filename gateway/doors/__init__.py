"""The protocols that other programs already speak: OpenAI's chat API, and MCP."""
