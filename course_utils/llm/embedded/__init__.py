"""The model that runs on the learner's machine: a base model and our LoRA adapter, on llama.cpp."""
