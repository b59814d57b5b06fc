"""Downloads a Llama model's safetensors weights from Hugging Face, and writes them as one unquantised GGUF file.

scripts/serve-model runs this. A model that it cannot convert faithfully is refused before the weights are downloaded.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from huggingface_hub import snapshot_download

Json = dict[str, Any]

DESCRIPTION_FILES = ["config.json", "tokenizer*.json", "special_tokens_map.json", "chat_template.*"]
WEIGHT_FILES = "model*.safetensors"

# Settings of config.json that change the arithmetic, each with the one value that is converted. Each may be absent.
PLAIN_LLAMA = {
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "rope_scaling": None,
    "rope_interleaved": False,
    "quantization_config": None,
}

# GGUF does not hold the rules that split text into words, only llama.cpp's name for them. These are "smollm".
SMOLLM_SPLITTING = [
    {"type": "Digits", "individual_digits": True},
    {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
]


class Unsupported(Exception):
    """The model is of a kind that is not converted. The message completes "cannot convert MODEL: "."""


def read_json(path: Path) -> Json:
    if not path.is_file():
        raise Unsupported(f"it has no {path.name}")
    document: Json = json.loads(path.read_text(encoding="utf-8"))
    return document


def add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    if config.get("model_type") != "llama":
        raise Unsupported(f"its architecture is {config.get('model_type')}, not llama")
    for setting, plain in PLAIN_LLAMA.items():
        if config.get(setting, plain) != plain:
            raise Unsupported(f"it sets {setting} to {json.dumps(config[setting])}")
    rope = config.get("rope_parameters") or config  # where transformers 5 and 4 keep them
    if rope.get("rope_type", "default") != "default":
        raise Unsupported(f"it sets rope_type to {rope['rope_type']}")

    heads = config["num_attention_heads"]
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_size(config))
    writer.add_value_length(head_size(config))
    writer.add_rope_dimension_count(head_size(config))
    writer.add_rope_freq_base(rope.get("rope_theta", 10000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def head_size(config: Json) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def check_tokenizer(tokenizer: Json) -> None:
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = splitter.get("pretokenizers", [splitter] if splitter else [])
    # Trimming moves only the offsets that are reported, not the tokens.
    splitting = [{key: value for key, value in step.items() if key != "trim_offsets"} for step in steps]
    model, normalizer = tokenizer["model"].get("type"), tokenizer.get("normalizer")
    if model != "BPE" or normalizer or splitting != SMOLLM_SPLITTING:
        stages = [step["type"] for step in (normalizer, *steps) if step] + [str(model)]
        raise Unsupported(f"its tokenizer ({', '.join(stages)}) is not SmolLM's (Digits, ByteLevel, BPE)")


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    check_tokenizer(tokenizer)
    known = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    # The embeddings may have more rows than there are tokens.
    tokens = [known.get(number, (f"<unused {number}>", gguf.TokenType.UNUSED)) for number in range(size)]

    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    if not special.chat_template:
        raise Unsupported("it has no chat template, so it is not tuned to follow instructions")
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])


def add_tensor(writer: gguf.GGUFWriter, name: str, tensor: LocalTensor, config: Json) -> None:
    if tensor.dtype not in ("BF16", "F16", "F32"):
        raise Unsupported(f"its tensor {name} is of type {tensor.dtype}")
    kind = gguf.GGMLQuantizationType[tensor.dtype]
    # Matrices stay the bytes that they are, since numpy has no bfloat16.
    rows = tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1)
    if len(tensor.shape) == 1:  # llama.cpp wants the norms in 32 bits
        writer.add_tensor(name, gguf.dequantize(rows, kind))
        return
    if name.endswith((".attn_q.weight", ".attn_k.weight")):
        # transformers rotates row i of a head with row i + half. llama.cpp rotates neighbours.
        halves = np.arange(len(rows)).reshape(-1, 2, head_size(config) // 2)
        rows = rows[halves.transpose(0, 2, 1).ravel()]
    writer.add_tensor(name, rows, raw_dtype=kind)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    files = sorted(folder.glob(WEIGHT_FILES))
    if not files:
        raise Unsupported("it has no safetensors weights")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for file in files:
        for original, tensor in SafetensorsLocal(file).tensors.items():
            # llama.cpp computes the frequencies, and uses the embeddings when there is no output matrix.
            tied = original == "lm_head.weight" and config.get("tie_word_embeddings")
            if tied or original.endswith(".inv_freq"):
                continue
            name = names.get_name(original, try_suffixes=[".weight"])
            if name is None:
                raise Unsupported(f"its tensor {original} is not part of llama")
            add_tensor(writer, name, tensor, config)


def download(repository: str, patterns: list[str]) -> Path:
    try:
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:  # the client's failures and its HTTP library's have no narrower base in common
        sys.exit(f"error: cannot download {repository}: {error}")


def convert(repository: str, output: Path) -> None:
    folder = download(repository, DESCRIPTION_FILES)
    config = read_json(folder / "config.json")
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_name(repository)
    add_architecture(writer, config)
    add_tokenizer(writer, folder, config["vocab_size"])
    add_weights(writer, download(repository, [WEIGHT_FILES]), config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="OWNER/NAME on Hugging Face")
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    arguments = parser.parse_args()
    try:
        convert(arguments.repository, arguments.output)
    except Unsupported as reason:
        sys.exit(
            f"error: cannot convert {arguments.repository}: {reason}\n"
            "Name a .gguf file instead, or a GGUF repository as OWNER/NAME:QUANTISATION."
        )
    except KeyError as key:
        sys.exit(f"error: cannot convert {arguments.repository}: its description lacks {key}")
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot convert {arguments.repository}: {error}")


if __name__ == "__main__":
    main()
