"""How requests arrive: gRPC, HTTP, OpenAI's chat API and MCP. Each turns a request into an RPC."""
