"""A run: the model calls and tool calls made for one question."""
