"""The node types that the gateway runs itself, because they read the catalog."""
