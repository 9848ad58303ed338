#!/usr/bin/env python3
# Converts a SmolLM2 or SmolVLM checkpoint into the GGUF files that llama.cpp loads: the text model, and for
# SmolVLM the vision projector (mmproj). It needs gguf, numpy and safetensors, not torch.
# Usage: smol_to_gguf.py CHECKPOINT_DIR TEXT.gguf [MMPROJ.gguf] [--image-edge PIXELS]

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

Json = dict[str, Any]
Tensor = NDArray[np.float32]

VISION_PREFIXES = ("model.vision_model.", "model.connector.")


def read_json(path: Path) -> Json:
    document: Json = json.loads(path.read_text(encoding="utf-8"))
    return document


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Widens bfloat16, which numpy lacks: its bits are the upper half of a float32."""
    tensors = {}
    for name, raw in safetensors.deserialize(path.read_bytes()):  # type: ignore[no-untyped-call]
        if raw["dtype"] != "BF16":
            raise SystemExit(f"{name} is {raw['dtype']}; only BF16 checkpoints are supported")
        bits = np.frombuffer(raw["data"], dtype="<u2").astype(np.uint32) << 16
        tensors[name] = bits.view(np.float32).reshape(raw["shape"])
    return dict(sorted(tensors.items()))


def interleave_rotary_rows(weight: Tensor, head_size: int) -> Tensor:
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    half = head_size // 2
    order = [row for i in range(half) for row in (i, i + half)]
    heads = weight.reshape(-1, head_size, weight.shape[1])
    return heads[:, order, :].reshape(weight.shape)


@contextmanager
def gguf_file(path: Path, architecture: str) -> Iterator[gguf.GGUFWriter]:
    """Yields a writer; the file appears under its name only once it is complete."""
    partial = path.with_name(path.name + ".partial")
    writer = gguf.GGUFWriter(partial, architecture)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    yield writer
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(path)


def add_tensor(writer: gguf.GGUFWriter, names: gguf.TensorNameMap, name: str, data: Tensor) -> None:
    """Stores matrices as float16; vectors, the patch kernel and positions stay float32."""
    mapped = names.get_name(name, try_suffixes=(".weight", ".bias"))
    if mapped is None:
        raise SystemExit(f"no GGUF name is known for the tensor {name}")
    is_matrix = data.ndim == 2 and "position_embd" not in mapped
    writer.add_tensor(mapped, data.astype(np.float16) if is_matrix else data)


def add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, vocab_size: int) -> None:
    tokenizer = read_json(checkpoint / "tokenizer.json")
    settings = read_json(checkpoint / "tokenizer_config.json")
    ids: dict[str, int] = dict(tokenizer["model"]["vocab"])
    kinds = [gguf.TokenType.NORMAL] * vocab_size
    for added in tokenizer["added_tokens"]:
        ids[added["content"]] = added["id"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    if sorted(ids.values()) != list(range(vocab_size)):
        raise SystemExit(f"the tokenizer does not have the model's {vocab_size} tokens")

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.__getitem__))
    writer.add_token_types(kinds)
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_unk_token_id(ids[settings["unk_token"]])
    writer.add_pad_token_id(ids[settings["pad_token"]])
    writer.add_add_bos_token(False)  # The chat template writes it.
    writer.add_chat_template(settings["chat_template"])


def write_text_model(path: Path, checkpoint: Path, tensors: dict[str, Tensor]) -> None:
    config = read_json(checkpoint / "config.json")
    text = config.get("text_config", config)
    text.setdefault("head_dim", text["hidden_size"] // text["num_attention_heads"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, text["num_hidden_layers"])
    with gguf_file(path, "llama") as writer:
        writer.add_vocab_size(text["vocab_size"])
        writer.add_context_length(text["max_position_embeddings"])
        writer.add_block_count(text["num_hidden_layers"])
        writer.add_embedding_length(text["hidden_size"])
        writer.add_feed_forward_length(text["intermediate_size"])
        writer.add_head_count(text["num_attention_heads"])
        writer.add_head_count_kv(text["num_key_value_heads"])
        writer.add_layer_norm_rms_eps(text["rms_norm_eps"])
        writer.add_rope_dimension_count(text["head_dim"])
        writer.add_rope_freq_base(float(text["rope_theta"]))
        add_tokenizer(writer, checkpoint, text["vocab_size"])
        for name, data in tensors.items():
            if name.startswith(VISION_PREFIXES):
                continue
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                data = interleave_rotary_rows(data, text["head_dim"])
            add_tensor(writer, names, name.replace("model.text_model.", "model."), data)


def write_projector(path: Path, checkpoint: Path, tensors: dict[str, Tensor], edge: int) -> None:
    config = read_json(checkpoint / "config.json")
    preprocessor = read_json(checkpoint / "preprocessor_config.json")
    vision = config["vision_config"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    with gguf_file(path, "clip") as writer:
        writer.add_type(gguf.GGUFType.MMPROJ)
        writer.add_clip_has_vision_encoder(True)
        writer.add_clip_projector_type("idefics3")
        writer.add_vision_projector_scale_factor(config["scale_factor"])
        writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
        writer.add_vision_block_count(vision["num_hidden_layers"])
        writer.add_vision_embedding_length(vision["hidden_size"])
        writer.add_vision_feed_forward_length(vision["intermediate_size"])
        writer.add_vision_head_count(vision["num_attention_heads"])
        writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
        writer.add_vision_use_gelu(True)
        writer.add_vision_patch_size(vision["patch_size"])
        writer.add_vision_image_size(vision["image_size"])
        writer.add_vision_preproc_image_size(edge)
        writer.add_vision_image_mean(preprocessor["image_mean"])
        writer.add_vision_image_std(preprocessor["image_std"])
        for name, data in tensors.items():
            if name.startswith(VISION_PREFIXES):
                add_tensor(writer, names, name, data)


def main() -> None:
    parser = argparse.ArgumentParser(description="Convert a SmolLM2 or SmolVLM checkpoint to GGUF.")
    parser.add_argument("checkpoint", type=Path, help="folder with model.safetensors and its JSON")
    parser.add_argument("text_model", type=Path, help="text model GGUF to write")
    parser.add_argument("projector", type=Path, nargs="?", help="mmproj GGUF to write")
    parser.add_argument(
        "--image-edge",
        type=int,
        choices=(512, 1024, 1536, 2048),
        default=512,
        help="longest image edge before it is cut into 512-pixel tiles (default: %(default)s)",
    )
    args = parser.parse_args()
    weights = args.checkpoint / "model.safetensors"
    if not weights.is_file():
        parser.error(f"{weights} does not exist")
    tensors = read_tensors(weights)
    write_text_model(args.text_model, args.checkpoint, tensors)
    if args.projector:
        write_projector(args.projector, args.checkpoint, tensors, args.image_edge)


if __name__ == "__main__":
    main()
