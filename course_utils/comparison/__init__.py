"""Graded runs of the same seeded tasks in several frameworks."""
