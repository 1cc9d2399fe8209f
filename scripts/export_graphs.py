"""Exports the graphs in `apps/providers/local/graphs`. Only this script needs torch.

    pip install torch==2.13.0 transformers==5.27.1 onnx==1.24.0
    python scripts/export_graphs.py

A graph holds no weights: each is an input, named as in the model's safetensors file.
"""

import io
from pathlib import Path

import onnx
import torch
from transformers import AutoModel, AutoModelForSequenceClassification
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

GRAPHS = Path(__file__).parents[1] / "apps" / "providers" / "local" / "graphs"
LONGEST = 512


class HalfTable(torch.nn.Module):
    """The table of word pieces is most of a small model, so it is kept at half precision."""

    def __init__(self, table):
        super().__init__()
        self.weight = torch.nn.Parameter(table.weight.half())

    def forward(self, ids):
        return torch.nn.functional.embedding(ids, self.weight).float()


class Embedder(torch.nn.Module):
    """Like `Verifier`, it takes rows of equal length, and so needs no mask."""

    def __init__(self, name):
        super().__init__()
        self.model = AutoModel.from_pretrained(name, attn_implementation="eager")

    def forward(self, input_ids):
        return self.model(input_ids=input_ids)[0]


class Verifier(torch.nn.Module):
    """DeBERTa, scoring only the relative positions that a row has. That halves a short run."""

    def __init__(self, name):
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(name)
        self.heads = self.model.config.num_attention_heads
        self.scale = (3 * self.model.config.hidden_size / self.heads) ** -0.5
        buckets = self.model.config.position_buckets
        offsets = torch.arange(1 - LONGEST, LONGEST)
        self.rows = make_log_bucket_position(offsets, buckets, LONGEST).long() + buckets

    def forward(self, input_ids):
        body, length = self.model.deberta, input_ids.shape[1]
        rows = self.rows[LONGEST - length : LONGEST + length - 1]
        places = torch.arange(length)
        offsets = places[:, None] - places[None, :] + length - 1
        positions = body.encoder.get_rel_embedding()
        states = body.embeddings.LayerNorm(body.embeddings.word_embeddings(input_ids))
        for layer in body.encoder.layer:
            mixed = self.attend(layer.attention.self, states, positions, rows, offsets)
            # Only the first piece's last state is read.
            kept = slice(0, 1) if layer is body.encoder.layer[-1] else slice(None)
            states = layer.attention.output(mixed[:, kept], states[:, kept])
            states = layer.output(layer.intermediate(states), states)
        return self.model.classifier(self.model.pooler(states))

    def attend(self, own, states, positions, rows, offsets):
        projections = own.query_proj, own.key_proj, own.value_proj
        query, key, value = (self.by_head(project(states)) for project in projections)
        at_query, at_key = (self.by_head(each(positions)[rows][None]) for each in projections[:2])
        scores = query @ key.transpose(2, 3)
        scores = scores + (query @ at_key.transpose(2, 3)).gather(3, offsets.expand_as(scores))
        back = (key @ at_query.transpose(2, 3)).gather(3, offsets.T.expand_as(scores))
        weights = ((scores + back.transpose(2, 3)) * self.scale).softmax(3)
        return (weights @ value).transpose(1, 2).flatten(2)

    def by_head(self, states):
        return states.reshape(states.shape[0], states.shape[1], self.heads, -1).transpose(1, 2)


def export(wrapper):
    model = wrapper.eval().model
    for length in (7, 300):
        ids = torch.randint(1000, (2, length))
        torch.testing.assert_close(wrapper(ids), model(input_ids=ids)[0], atol=1e-3, rtol=0)
    model.set_input_embeddings(HalfTable(model.get_input_embeddings()))
    exported = io.BytesIO()
    torch.onnx.export(
        wrapper,
        (torch.ones((2, 7), dtype=torch.int64),),
        exported,
        input_names=["input_ids"],
        output_names=["output"],
        dynamic_axes={"input_ids": {0: "rows", 1: "pieces"}},
        export_params=False,
        do_constant_folding=False,
        opset_version=17,
        dynamo=False,
    )
    graph = tidied(onnx.load_from_string(exported.getvalue()))
    config = model.config
    shape = config.num_hidden_layers, config.hidden_size, config.num_attention_heads
    onnx.save(graph, GRAPHS / f"{'-'.join(map(str, (config.model_type, *shape)))}.onnx")


def tidied(model):
    """Without the wrapper's prefix, the nodes' long names, or a fixed size of vocabulary."""
    names = {each.name: each.name.removeprefix("model.") for each in model.graph.input}
    names["output"] = "output"
    for each in model.graph.input:
        each.name = names[each.name]
        if each.name.endswith("word_embeddings.weight"):
            each.type.tensor_type.shape.dim[0].dim_param = "vocabulary"
    for number, node in enumerate(model.graph.node):
        node.name = f"n{number}"
        for values in (node.input, node.output):
            values[:] = [value and names.setdefault(value, f"v{len(names)}") for value in values]
    return model


if __name__ == "__main__":
    export(Verifier("cross-encoder/nli-deberta-v3-xsmall"))
    export(Embedder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"))
