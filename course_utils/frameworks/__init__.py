"""A directory for each framework: `agent.py` is plain framework code, and `adapter.py` connects it to the course."""
