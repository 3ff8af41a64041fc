"""Scores a model on tools and wordings that the training generator never makes. Run `python -m training.evaluation`.

The cases in `data/` are model-written and fictional. Tune on the `tuning` part, and leave `final` unread until the end.
"""
