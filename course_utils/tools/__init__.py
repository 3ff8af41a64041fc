"""Plain typed functions with docstrings, a module per scenario. Any framework can use them as tools."""
