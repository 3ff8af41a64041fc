"""Times every command and lesson, cold and warm, and the course's own operations at ten times their usual size."""
