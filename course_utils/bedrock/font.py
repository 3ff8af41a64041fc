"""The Unicode font that reports use on this machine. matplotlib ships it, and need not be imported for that."""

from importlib.metadata import distribution
from pathlib import Path

FONT = Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")))
