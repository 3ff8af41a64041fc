"""Builds the embedded model's adapter. Run `python -m training`."""
