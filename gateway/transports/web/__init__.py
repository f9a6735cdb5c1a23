"""The HTTP routes of the RPCs and of the Studio."""
