"""Record a model's tensors for `tensorscope compare`.

    from tensorscope_capture import capture, record

    with capture(model, "dump/"):
        model(tokens)

Each value is written at once, in SGLang's dumper layout, so a run that dies keeps what came before.
`replay(reference, "dump/", "replayed/")` runs a reference on the values of that dump, to show each module's own error.
With `capture(None, "dump/")`, `record` takes the arrays of NumPy and JAX, and PyTorch is not needed.
`capture_onnx(model, inputs, folder)` records a run of ONNX Runtime, and needs onnx and onnxruntime.
"""

# `tensorscope capture-script` prints this folder as one file (cmake/Recorders.cmake). So its files import names from
# one another only as `from .FILE import NAME`, define no name twice, and use PyTorch only inside functions.

from .capturing import capture
from .onnx_runtime import capture_onnx
from .recorder import Capture, record
from .replay import replay

__all__ = ["Capture", "capture", "capture_onnx", "record", "replay"]
