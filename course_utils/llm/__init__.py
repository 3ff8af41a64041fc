"""The relay, and the sources of replies behind it. Nothing here depends on a framework or a scenario."""
