"""Converts SmolLM2's safetensors to GGUF, for llama.cpp. Usage: smollm_to_gguf.py MODEL_FOLDER OUTPUT

llama.cpp's own converter needs PyTorch, a gigabyte, for what is only a copy of bytes here.
"""

import json
import struct
import sys
from pathlib import Path
from typing import Any, NamedTuple

Value = bool | int | float | str | list[int] | list[str]

GGUF_VERSION = 3
ALIGNMENT = 32
UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY = 4, 5, 6, 7, 8, 9
TENSOR_F32, TENSOR_BF16 = 0, 30
TOKEN_NORMAL, TOKEN_CONTROL = 1, 3
NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}


class Tensor(NamedTuple):
    name: str
    shape: list[int]
    kind: int
    data: bytes


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def text(value: str) -> bytes:
    return struct.pack("<Q", len(value.encode())) + value.encode()


def typed(value: Value) -> bytes:
    if isinstance(value, bool):
        return struct.pack("<I?", BOOL, value)
    if isinstance(value, int):
        return struct.pack("<II", UINT32, value)
    if isinstance(value, float):
        return struct.pack("<If", FLOAT32, value)
    if isinstance(value, str):
        return struct.pack("<I", STRING) + text(value)
    items = b"".join(text(item) if isinstance(item, str) else struct.pack("<i", item) for item in value)
    return struct.pack("<IIQ", ARRAY, STRING if isinstance(value[0], str) else INT32, len(value)) + items


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGNMENT)


def metadata(folder: Path, config: Any) -> dict[str, Value]:
    tokenizer = read_json(folder / "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens: list[str] = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    merges: list[str] = [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    return {
        "general.architecture": "llama",
        "llama.block_count": config["num_hidden_layers"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [TOKEN_CONTROL if token in special else TOKEN_NORMAL for token in tokens],
        "tokenizer.ggml.merges": merges,
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.chat_template": read_json(folder / "tokenizer_config.json")["chat_template"],
    }


def interleave_halves(data: bytes, rows: int, head_rows: int) -> bytes:
    """Rotary embedding pairs the two halves of a head in Transformers, and neighbouring rows in llama.cpp."""
    width = len(data) // rows
    order = (
        head + row // 2 + row % 2 * head_rows // 2 for head in range(0, rows, head_rows) for row in range(head_rows)
    )
    return b"".join(data[row * width : (row + 1) * width] for row in order)


def convert(name: str, shape: list[int], data: bytes, head_rows: int) -> Tensor:
    for theirs, ours in NAMES.items():
        name = name.replace(theirs, ours)
    if len(shape) == 1:
        # llama.cpp wants vectors as float32, of which a bfloat16 is the upper half.
        return Tensor(name, shape, TENSOR_F32, b"".join(b"\0\0" + data[at : at + 2] for at in range(0, len(data), 2)))
    if name.endswith(("attn_q.weight", "attn_k.weight")):
        data = interleave_halves(data, shape[0], head_rows)
    return Tensor(name, shape, TENSOR_BF16, data)


def read_tensors(path: Path, head_rows: int) -> list[Tensor]:
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    entries = json.loads(content[8:start])
    entries.pop("__metadata__", None)
    tensors = []
    for name, entry in entries.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {entry['dtype']}, and only BF16 is converted")
        first, last = entry["data_offsets"]
        tensors.append(convert(name, entry["shape"], content[start + first : start + last], head_rows))
    return tensors


def main(folder: Path, output: Path) -> None:
    config = read_json(folder / "config.json")
    values = metadata(folder, config)
    tensors = read_tensors(folder / "model.safetensors", config["hidden_size"] // config["num_attention_heads"])
    header = b"GGUF" + struct.pack("<IQQ", GGUF_VERSION, len(tensors), len(values))
    header += b"".join(text(key) + typed(value) for key, value in values.items())
    offset = 0
    for name, shape, kind, data in tensors:
        header += text(name) + struct.pack(f"<I{len(shape)}QIQ", len(shape), *reversed(shape), kind, offset)
        offset += len(padded(data))
    with output.open("wb") as file:
        file.write(padded(header))
        file.writelines(padded(tensor.data) for tensor in tensors)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
