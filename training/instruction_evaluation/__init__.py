"""Scores how well a model follows its instructions on unseen tools. Run `python -m training.instruction_evaluation`.

The tasks and tools are model-written and fictional, and were written without access to the training data.
Tune on `tuning.py`. Leave `final.py`, `final_tools.py` and the final part's logs unread until tuning is complete.
"""
