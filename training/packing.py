"""Packs all the model calls of one episode into a token tree, so that shared prefixes are computed once."""

from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq

from tokenizers import Tokenizer


@dataclass
class TokenTree:
    """Tokens in topological order. A token attends only to itself and its ancestors."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    targets: set[int] = field(default_factory=set)  # the tokens of replies, which the model learns to predict
    decision_targets: set[int] = field(default_factory=set)  # where a reply diverges from another reply
    subword_targets: set[int] = field(default_factory=set)  # targets that continue a word

    @property
    def shared_prefix_length(self) -> int:
        """The number of leading tokens that are common to every call and predict no target."""
        branch_nodes = [parent for index, parent in enumerate(self.parents) if parent != index - 1]
        return min([*branch_nodes, *(self.parents[target] for target in self.targets)])


def pack_token_tree(pairs: list[tuple[str, str]], tokenizer: Tokenizer) -> TokenTree:
    tree = TokenTree()
    children: dict[tuple[int, int], int] = {}
    replies = [tokenizer.encode(reply).ids for _, reply in pairs]
    for (prompt, _), reply_tokens in zip(pairs, replies, strict=True):
        prompt_tokens = tokenizer.encode(prompt).ids
        decision_positions = {len(prompt_tokens) + get_common_prefix_length(reply_tokens, other) for other in replies}
        node = -1
        for position, token in enumerate(prompt_tokens + reply_tokens):
            if (node, token) not in children:
                children[node, token] = len(tree.tokens)
                tree.tokens.append(token)
                tree.parents.append(node)
                tree.positions.append(position)
            node = children[node, token]
            if position >= len(prompt_tokens):
                tree.targets.add(node)
                if (tokenizer.decode([tree.tokens[tree.parents[node]]])[-1:] + tokenizer.decode([token])).isalpha():
                    tree.subword_targets.add(node)
            if position in decision_positions:
                tree.decision_targets.add(node)
    return tree


def get_common_prefix_length(first: list[int], second: list[int]) -> int:
    return sum(takewhile(bool, map(eq, first, second, strict=False)))
