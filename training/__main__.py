"""Generates the examples, trains on them and writes the adapter. Run it again to resume."""

import json
from pathlib import Path
from typing import Annotated

import torch
import typer
from tokenizers import Tokenizer

from course_utils._internal.files import write_atomically

from .adapter_io import export_adapter, load_adapter
from .base_model import download_source_files
from .dataset import generate_examples, list_epoch_dialogues
from .network import Network
from .trainer import train_adapter

DEFAULT_STEP_COUNT = len(list_epoch_dialogues())


def main(
    steps: Annotated[int, typer.Option(min=1, help="The number of episodes, one per step.")] = DEFAULT_STEP_COUNT,
    seed: int = 0,
    start_from: Annotated[Path | None, typer.Option(exists=True, help="An adapter to train further.")] = None,
    work_directory: Annotated[
        Path, typer.Option("--work", help="The directory for examples, checkpoints and the adapter.")
    ] = Path("training/work"),
) -> None:
    output_directory = work_directory / f"seed-{seed}-steps-{steps}"
    if not (output_directory / "examples.json").exists():
        with write_atomically(output_directory / "examples.json") as path:
            path.write_text(json.dumps(list(generate_examples(steps, seed)), indent=1), encoding="utf-8")

    source_directory = download_source_files()
    torch.manual_seed(seed)
    network = Network(source_directory)
    if start_from:
        load_adapter(network, start_from)
    tokenizer = Tokenizer.from_file(str(source_directory / "tokenizer.json"))
    examples = json.loads((output_directory / "examples.json").read_bytes())
    train_adapter(network, examples, tokenizer, output_directory / "checkpoint.pt")
    export_adapter(network, output_directory / "adapter.gguf")
    print(f"Wrote {output_directory / 'adapter.gguf'}")


typer.run(main)
