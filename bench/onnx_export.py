"""Saves an embedder as ONNX in fp32, with its tokenizer, for lancedb_peer.py. Usage: onnx_export.py MODEL FOLDER"""

import sys

import torch
from transformers import AutoModel, AutoTokenizer


class Tokens(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = AutoModel.from_pretrained(model)

    def forward(self, ids):
        return self.model(ids).last_hidden_state


if __name__ == "__main__":
    model, folder = sys.argv[1:]
    AutoTokenizer.from_pretrained(model).save_pretrained(folder)
    example, any_length = torch.ones((1, 16), dtype=torch.int64), {"ids": {1: torch.export.Dim.DYNAMIC}}
    torch.onnx.export(
        Tokens(model).eval(), (example,), f"{folder}/model.onnx", dynamic_shapes=any_length, verbose=False
    )
