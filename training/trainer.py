"""The training loop: one episode per step, with the loss on the replies alone."""

import time
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor

from course_utils._internal.files import write_atomically

from .dataset import SKILLS, TrainingExample
from .network import KVCache, Network
from .packing import TokenTree, get_common_prefix_length, pack_token_tree

PEAK_LEARNING_RATE = 4e-4
WARMUP_STEPS = 10
CHECKPOINT_INTERVAL = 50
DECISION_WEIGHT = 8.0  # one token decides between an episode's replies; the rest of a reply mostly copies
DISTILLATION_TEMPERATURE = 2.0  # amplifies low-probability tokens, where misspellings first appear
GRADIENT_WINDOW = 200  # of a long system prompt, only this many final tokens carry gradients


@dataclass
class CachedPrefix:
    """A prompt prefix and its keys and values. Stock prompts share prefixes, so later episodes reuse it."""

    tokens: list[int]
    kv_cache: KVCache


def train_adapter(
    network: Network, examples: list[TrainingExample], tokenizer: Tokenizer, checkpoint_path: Path
) -> None:
    optimizer = torch.optim.AdamW(
        network.trainable.parameters(), PEAK_LEARNING_RATE, betas=(0.9, 0.98), weight_decay=0.0, fused=True
    )
    completed_steps = 0
    if checkpoint_path.exists():
        checkpoint = torch.load(checkpoint_path)
        network.trainable.load_state_dict(checkpoint["adapter"])
        optimizer.load_state_dict(checkpoint["optimizer"])
        completed_steps = checkpoint["step"]

    prefixes: dict[str, CachedPrefix] = {}
    for step, example in enumerate(examples[completed_steps:], start=completed_steps + 1):
        start_time = time.perf_counter()
        tree = pack_token_tree(example["pairs"], tokenizer)
        prefix = _compute_prefix(network, tree, prefixes.get(example["prompt_format"]))
        prefixes[example["prompt_format"]] = prefix
        loss, correct_count = _compute_loss(
            network, tree, prefix, distills_subwords=SKILLS[example["skill"]].distills_subwords
        )
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.trainable.parameters(), 1.0)
        optimizer.param_groups[0]["lr"] = PEAK_LEARNING_RATE * min(step / WARMUP_STEPS, 1 - (step - 1) / len(examples))
        optimizer.step()
        optimizer.zero_grad()
        seconds = time.perf_counter() - start_time
        details = f"{len(tree.tokens)} tokens, {seconds:.1f} s, {example['skill']}, {example['prompt_format']}"
        metrics = f"loss {loss.item():.3f}, {correct_count}/{len(tree.decision_targets)} decisions correct"
        print(f"{step}/{len(examples)} {metrics}, {details}", flush=True)

        if step % CHECKPOINT_INTERVAL == 0 or step == len(examples):
            prefixes.clear()  # computed with older adapter weights
            with write_atomically(checkpoint_path) as path:
                torch.save(
                    {"adapter": network.trainable.state_dict(), "optimizer": optimizer.state_dict(), "step": step}, path
                )


def _compute_prefix(network: Network, tree: TokenTree, previous: CachedPrefix | None) -> CachedPrefix:
    tokens = tree.tokens[: max(tree.shared_prefix_length - GRADIENT_WINDOW, 0)]
    cached_length = get_common_prefix_length(tokens, previous.tokens) if previous else 0
    kv_cache = (
        [(keys[:, :cached_length], values[:, :cached_length]) for keys, values in previous.kv_cache]
        if previous and cached_length
        else []
    )
    if cached_length < len(tokens):
        attention_mask = torch.ones(len(tokens), len(tokens), dtype=torch.bool).tril()[cached_length:]
        with torch.no_grad():
            _, kv_cache = network.forward(
                torch.tensor(tokens[cached_length:]), torch.arange(cached_length, len(tokens)), attention_mask, kv_cache
            )
    return CachedPrefix(tokens, kv_cache)


def _compute_loss(
    network: Network, tree: TokenTree, prefix: CachedPrefix, distills_subwords: bool
) -> tuple[Tensor, int]:
    """The loss, and the number of correctly predicted decision tokens."""
    start = len(prefix.tokens)
    attention_mask = torch.eye(len(tree.tokens), dtype=torch.bool)
    for index, parent in enumerate(tree.parents[1:], start=1):
        attention_mask[index] |= attention_mask[parent]
    tokens, parents, targets = torch.tensor(tree.tokens), torch.tensor(tree.parents), sorted(tree.targets)
    hidden, _ = network.forward(
        tokens[start:], torch.tensor(tree.positions[start:]), attention_mask[start:], prefix.kv_cache
    )
    logits, labels = network.compute_logits(hidden[parents[targets] - start]), tokens[targets]
    is_decision = torch.tensor([target in tree.decision_targets for target in targets])
    weights = torch.where(is_decision, DECISION_WEIGHT, 1.0)
    losses = torch.nn.functional.cross_entropy(logits, labels, reduction="none")
    loss = losses @ weights / weights.sum()
    if distills_subwords:
        is_subword = torch.tensor([target in tree.subword_targets for target in targets])
        with torch.no_grad(), network.disable_adapter():
            hidden, _ = network.forward(tokens, torch.tensor(tree.positions), attention_mask, [])
            base_logits = network.compute_logits(hidden[parents[targets][is_subword]])
        loss = loss + _compute_distillation_loss(logits[is_subword], base_logits, labels[is_subword])
    return loss, int((logits.argmax(1) == labels)[is_decision].sum())


def _compute_distillation_loss(logits: Tensor, base_logits: Tensor, labels: Tensor) -> Tensor:
    """The KL divergence from the base model, on the tokens that the base model predicts correctly."""
    log_probs, base_log_probs = ((scores / DISTILLATION_TEMPERATURE).log_softmax(1) for scores in (logits, base_logits))
    divergences = torch.nn.functional.kl_div(log_probs, base_log_probs, reduction="none", log_target=True).sum(1)
    return (divergences * (base_logits.argmax(1) == labels)).mean()
