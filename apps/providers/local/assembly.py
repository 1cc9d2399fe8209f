"""Makes a runnable model of the hub's safetensors weights and one of our weightless graphs."""

import json
import logging
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import quantize_dynamic
from safetensors import safe_open

from apps.core.vectors import Matrix
from apps.providers.local.files import CONFIG, MODEL, WEIGHTS

_GRAPHS = Path(__file__).with_name("graphs")
_SHAPE = ("model_type", "num_hidden_layers", "hidden_size", "num_attention_heads")
_TABLE = "table.bin"
_ROWS_A_SLICE = 16_384


def graph_for(source: Path) -> Path | None:
    config = json.loads((source / CONFIG).read_bytes())
    graph = _GRAPHS / f"{'-'.join(str(config.get(key)) for key in _SHAPE)}.onnx"
    return graph if graph.is_file() and config.get("hidden_act") == "gelu" else None


def assemble(graph: Path, source: Path, target: Path) -> None:
    """The table of word pieces stays a file of its own, which all processes map and share."""
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        folded, quantised = Path(scratch, "folded.onnx"), Path(scratch, "quantised.onnx")
        _fold(_filled(graph, source), folded)
        _quantise(folded, quantised)
        model = onnx.load(quantised)
    table = model.graph.input.pop()
    model.graph.initializer.append(_write_table(table.name, source, target))
    onnx.save(model, target / MODEL)


def _write_table(name: str, source: Path, target: Path) -> onnx.TensorProto:
    """A slice at a time, since it is most of the model."""
    start = 0
    with (target / _TABLE).open("wb") as file:
        while len(rows := _rows(name, source, start)):
            file.write(rows.astype("<f2").tobytes())
            start, width = start + len(rows), rows.shape[1]
    kind, place = onnx.TensorProto.FLOAT16, onnx.TensorProto.EXTERNAL
    tensor = onnx.TensorProto(name=name, data_type=kind, dims=[start, width], data_location=place)
    tensor.external_data.add(key="location", value=_TABLE)
    return tensor


def _rows(name: str, source: Path, start: int) -> Matrix:
    # Opened anew each time, so that what was read is not kept mapped.
    with safe_open(source / WEIGHTS, "np") as weights:
        table = weights.get_slice(name)
        end = min(start + _ROWS_A_SLICE, table.get_shape()[0])
        return table[start:end] if start < end else np.empty((0, 0), np.float32)


def _filled(graph: Path, source: Path) -> bytes:
    """Its inputs are then the text's ids and the table."""
    model = onnx.load(graph)
    with safe_open(source / WEIGHTS, "np") as weights:
        for each in list(model.graph.input)[1:]:
            if not each.name.endswith("word_embeddings.weight"):
                values = weights.get_tensor(each.name).astype("float32")
                model.graph.initializer.append(onnx.numpy_helper.from_array(values, each.name))
                model.graph.input.remove(each)
    return bytes(model.SerializeToString())


def _fold(model: bytes, target: Path) -> None:
    """Works out what depends on the weights alone, in a form that suits any processor."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    options.log_severity_level = 3
    onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _quantise(source: Path, target: Path) -> None:
    # It would advise the very step that came before.
    logging.disable(logging.WARNING)
    try:
        # The full range overflows on processors without VNNI.
        quantize_dynamic(source, target, ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
