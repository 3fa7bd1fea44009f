"""An ONNX model of one operation, written as protocol buffers, since the `onnx` package may be absent."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_IR_VERSION, _OPSET, _FLOAT = 6, 11, 1


def model(operation: str, inputs: "Sequence[str]") -> bytes:
    """The numbers are those of the fields in onnx.proto. The output is called `result`."""
    node = b"".join(_field(1, name) for name in inputs) + _field(2, "result") + _field(4, operation)
    graph = _field(1, node) + _field(2, "probe") + b"".join(_field(11, _tensor(name)) for name in inputs)
    return _field(1, _IR_VERSION) + _field(7, graph + _field(12, _tensor("result"))) + _field(8, _field(2, _OPSET))


def _tensor(name: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, _FLOAT)))


def _field(number: int, value: "int | str | bytes") -> bytes:
    """Every number and length here is below 128, and so takes one byte."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    data = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2, len(data)]) + data
