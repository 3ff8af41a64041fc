"""The embedded model's measured scores, from which the model card's table is generated."""

from pathlib import Path

import pandas as pd


def skill_scores() -> pd.DataFrame:
    """The number of passed cases per skill, before and after training."""
    return pd.read_csv(Path(__file__).with_name("skill_scores.csv"), index_col=0)
