"""Notebook and terminal output. Every view has an HTML form and a text form."""
