"""A Llama of one layer with seeded weights: its GGUF file, and its logits. In plain Python, as NumPy may be absent."""

import math
import random
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Vector = list[float]

# Of the vocabulary, the embedding, the one attention head and the feed-forward layer alike.
SIZE = 64
_EPSILON, _ROPE_BASE = 1e-5, 10000.0
_NORMS = ("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm")
_MATRICES = ["token_embd", "output"] + [
    "blk.0." + name for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
]
_SETTINGS = [
    ("general.architecture", "llama"),
    ("tokenizer.ggml.model", "no_vocab"),
    ("llama.vocab_size", SIZE),
    ("llama.context_length", 512),
    ("llama.embedding_length", SIZE),
    ("llama.feed_forward_length", SIZE),
    ("llama.block_count", 1),
    ("llama.attention.head_count", 1),
    ("llama.attention.layer_norm_rms_epsilon", _EPSILON),
]
_GGUF_VERSION, _ALIGNMENT = 3, 32
# GGUF's numbers for the types of settings, and ggml's for that of tensors.
_UINT32, _FLOAT32, _STRING, _F32_TENSOR = 4, 6, 8, 0


class Model:
    def __init__(self) -> None:
        draw, spread = random.Random(13).uniform, math.sqrt(3 / SIZE)
        self._rows = {name: [[draw(0.5, 1.5) for _ in range(SIZE)]] for name in _NORMS}
        for name in _MATRICES:
            self._rows[name] = [[draw(-spread, spread) for _ in range(SIZE)] for _ in range(SIZE)]

    def gguf(self) -> bytes:
        head = b"GGUF" + struct.pack("<IQQ", _GGUF_VERSION, len(self._rows), len(_SETTINGS))
        head += b"".join(_string(key) + _setting(value) for key, value in _SETTINGS)
        data = b""
        for name, rows in sorted(self._rows.items()):
            shape = [SIZE] if name in _NORMS else [SIZE, SIZE]
            head += _string(name + ".weight")
            head += struct.pack("<I{}QIQ".format(len(shape)), len(shape), *(shape + [_F32_TENSOR, len(data)]))
            data += b"".join(struct.pack("<{}f".format(SIZE), *row) for row in rows)
        return head + bytes(-len(head) % _ALIGNMENT) + data

    def logits(self, tokens: "Sequence[int]") -> "Vector":
        """For the token that follows these."""
        embedded = [self._rows["token_embd"][token] for token in tokens]
        attended = self._attend([self._norm("blk.0.attn_norm", vector) for vector in embedded])
        state = _sum(embedded[-1], self._times("blk.0.attn_output", attended))
        normed = self._norm("blk.0.ffn_norm", state)
        pairs = zip(self._times("blk.0.ffn_gate", normed), self._times("blk.0.ffn_up", normed))
        state = _sum(state, self._times("blk.0.ffn_down", [gate / (1 + math.exp(-gate)) * up for gate, up in pairs]))
        return self._times("output", self._norm("output_norm", state))

    def _attend(self, inputs: "list[Vector]") -> "Vector":
        query = _rotated(self._times("blk.0.attn_q", inputs[-1]), len(inputs) - 1)
        keys = [_rotated(self._times("blk.0.attn_k", vector), place) for place, vector in enumerate(inputs)]
        weights = [math.exp(_dot(query, key) / math.sqrt(SIZE)) for key in keys]
        values = [self._times("blk.0.attn_v", vector) for vector in inputs]
        return [_dot(weights, column) / sum(weights) for column in zip(*values)]

    def _times(self, name: str, vector: "Vector") -> "Vector":
        return [_dot(row, vector) for row in self._rows[name]]

    def _norm(self, name: str, vector: "Vector") -> "Vector":
        scale = math.sqrt(_dot(vector, vector) / SIZE + _EPSILON)
        return [value * weight / scale for value, weight in zip(vector, self._rows[name][0])]


def _dot(left: "Sequence[float]", right: "Sequence[float]") -> float:
    return sum(a * b for a, b in zip(left, right))


def _sum(left: "Vector", right: "Vector") -> "Vector":
    return [a + b for a, b in zip(left, right)]


def _rotated(vector: "Vector", place: int) -> "Vector":
    result = []
    for index in range(0, SIZE, 2):
        angle = place * _ROPE_BASE ** (-index / SIZE)
        pair = complex(vector[index], vector[index + 1]) * complex(math.cos(angle), math.sin(angle))
        result += [pair.real, pair.imag]
    return result


def _string(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def _setting(value: object) -> bytes:
    if isinstance(value, str):
        return struct.pack("<I", _STRING) + _string(value)
    return struct.pack("<II", _UINT32, value) if isinstance(value, int) else struct.pack("<If", _FLOAT32, value)
