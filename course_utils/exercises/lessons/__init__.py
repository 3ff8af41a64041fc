"""For each lesson, `lesson_NN.py` has the checks and `lesson_NN.toml` has the title, hints and quiz."""
