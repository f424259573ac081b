"""Import small models from Hugging Face into the Ollama server at OLLAMA_HOST.

With no argument: the three that the tests use. `smollm2-1.7b` is the one for the real-model run.
"""

import argparse
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from ollama import Client

FILES = [
    *("config.json", "model.safetensors"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
]
CHAT_FILES = [*FILES, "generation_config.json"]
EMBEDDING_FILES = [*FILES, "modules.json", "1_Pooling/config.json"]
# SmolLM2's own chat template has no place for tools; this one allows one round of calls a turn.
TEMPLATE = Path(__file__).with_name("smollm2.template").read_text(encoding="utf-8")
# One thread, because several spin against each other on a busy machine. A small model can also ramble.
CHAT = {"stop": ["<|im_start|>", "<|im_end|>"], "num_thread": 1, "num_predict": 160}

TINY, SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MODELS: dict[str, tuple[str, list[str], dict[str, Any]]] = {
    "smollm2-135m": (TINY, CHAT_FILES, {"template": TEMPLATE, "parameters": CHAT}),
    "smollm2-135m-no-tools": (TINY, CHAT_FILES, {"parameters": CHAT}),
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", EMBEDDING_FILES, {"parameters": {"num_thread": 1}}),
    "smollm2-1.7b": (SMALL, CHAT_FILES, {"template": TEMPLATE, "parameters": CHAT, "quantize": "q8_0"}),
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
        repository, files, options = MODELS[name]
        print(f"Importing {repository} as {name}", flush=True)
        blobs = {file: client.create_blob(hf_hub_download(repository, file)) for file in files}
        client.create(name, files=blobs, **options)


if __name__ == "__main__":
    main()
