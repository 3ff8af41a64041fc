"""A class on one server: JupyterHub, an account for each learner, and one relay that holds the teacher's key."""
