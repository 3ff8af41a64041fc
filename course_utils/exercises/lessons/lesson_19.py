"""The exercise checks of lesson 19."""

import re
from collections.abc import Callable
from random import Random
from typing import Any

from ..assertions import assert_true, reject_stub, try_call

SEED_COUNT = 200
REQUIRED_KEYS = ("question", "name", "result", "answer")


def check_examples(generate_example: Callable[[Random], Any]) -> str:
    reject_stub(generate_example, Random(0))
    examples = [_validate_example(generate_example, seed) for seed in range(SEED_COUNT)]
    case = f"{SEED_COUNT} seeds"
    names = {example["name"] for example in examples}
    assert_true(len(names) >= 5, case, "at least five names", sorted(names))
    templates = {example["question"].replace(example["name"], "...") for example in examples}
    assert_true(len(templates) >= 3, case, "at least three wordings", sorted(templates))
    lockers = {(example["name"], example["result"]) for example in examples}
    assert_true(len(lockers) > len(names), case, "a name's locker to change between examples", sorted(lockers)[:5])
    return f"Over {SEED_COUNT} seeds the names and wordings vary, and only the tool's result gives the number."


def _validate_example(generate_example: Callable[[Random], Any], seed: int) -> Any:
    case, expected = f"generate_example(Random({seed}))", f"a dict with the keys {', '.join(REQUIRED_KEYS)}"
    example = try_call(case, expected, generate_example, Random(seed))
    assert_true(isinstance(example, dict) and set(REQUIRED_KEYS) <= set(example), case, expected, example)
    question, name, result, answer = (example[key] for key in REQUIRED_KEYS)
    is_typed = isinstance(result, int) and all(isinstance(text, str) for text in (question, name, answer))
    assert_true(is_typed, case, "a whole number as the result, and text for the rest", example)
    assert_true(name and name in question, case, "the name in the question", example)
    assert_true(str(result) in re.findall(r"\d+", answer), case, "the result in the answer", example)
    is_hidden = str(result) not in re.findall(r"\d+", question)
    assert_true(is_hidden, case, "a question that does not hold the number", example)
    repeated = try_call(case, expected, generate_example, Random(seed))
    assert_true(repeated == example, f"{case}, twice", f"the same example, {example}", repeated)
    return example


def check_merge_weights(merge_weights: Callable[..., Any]) -> str:
    import numpy as np

    weights, down, up = np.arange(6.0).reshape(2, 3), np.array([[1.0, 0.0, 2.0]]), np.array([[1.0], [3.0]])
    reject_stub(merge_weights, weights.copy(), down, up, 1)
    for scale in (1, 2):
        case = f"weights {weights.tolist()}, down {down.tolist()}, up {up.tolist()} and a scale of {scale}"
        base, expected = weights.copy(), (weights + scale * up @ down).tolist()
        actual = np.asarray(try_call(case, repr(expected), merge_weights, base, down, up, scale), dtype=object).tolist()
        assert_true(actual == expected, case, repr(expected), actual)
        assert_true((base == weights).all(), case, "the weights to be left as they were", base.tolist())
    return "The merged matrix holds the scaled correction, and the base weights are untouched."
