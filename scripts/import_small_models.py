"""Import small models from Hugging Face into the Ollama server at OLLAMA_HOST.

With no argument: the three that the tests use. `smollm2-1.7b` is the one for the real-model run.
"""

import argparse
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from ollama import Client

FILES = [
    *("config.json", "generation_config.json", "model.safetensors", "modules.json", "1_Pooling/config.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
]
# SmolLM2's own chat template has no place for tools; this one allows one round of calls a turn.
TEMPLATE = Path(__file__).with_name("smollm2.template").read_text(encoding="utf-8")
# One thread, because several spin against each other on a busy machine. A small model can also ramble.
CHAT = {"stop": ["<|im_start|>", "<|im_end|>"], "num_thread": 1, "num_predict": 160}

MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "smollm2-135m": ("HuggingFaceTB/SmolLM2-135M-Instruct", {"template": TEMPLATE, "parameters": CHAT}),
    "smollm2-135m-no-tools": ("HuggingFaceTB/SmolLM2-135M-Instruct", {"parameters": CHAT}),
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", {"parameters": {"num_thread": 1}}),
    "smollm2-1.7b": (
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        {"template": TEMPLATE, "parameters": CHAT, "quantize": "q8_0"},
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(MODELS)[:3], help=", ".join(MODELS))
    names = parser.parse_args().names
    if unknown := set(names) - set(MODELS):
        parser.error(f"unknown model {min(unknown)}; choose from {', '.join(MODELS)}")
    client = Client()
    present = {str(listed.model).removesuffix(":latest") for listed in client.list().models}
    for name in (name for name in names if name not in present):
        repository, options = MODELS[name]
        print(f"Importing {repository} as {name}", flush=True)
        folder = Path(snapshot_download(repository, allow_patterns=FILES))
        files = {file: client.create_blob(folder / file) for file in FILES if (folder / file).exists()}
        client.create(name, files=files, **options)


if __name__ == "__main__":
    main()
