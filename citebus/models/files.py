"""Finds a model's files, in a folder or on the Hugging Face hub."""

import hashlib
import json
import logging
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub.errors import RemoteEntryNotFoundError
from tokenizers import Tokenizer

from citebus.errors import SetupError

log = logging.getLogger(__name__)

WEIGHTS = "model.safetensors"


class Head(StrEnum):
    """What a graph gives for a text."""

    # The hidden state of every token.
    TOKENS = "tokens"
    # A logit for each label.
    LABELS = "logit"
    # For every token, the logits that an answer starts there and that it ends there.
    SPAN = "span"


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa counts its positions from after the id of its padding token."""
    if config.get("model_type") == "roberta":
        return int(config.get("pad_token_id", 1)) + 1
    return 0


class ModelFiles:
    def __init__(self, name: str, setting: str = "embedding") -> None:
        self.name = name
        # The variable that chooses this model, for errors to name.
        self.variable = f"CITEBUS_MODELS__{setting.upper()}"

    def find(self, file: str) -> Path | None:
        """Asks the hub only for what its cache knows nothing of, so a second start needs no network."""
        folder = Path(self.name).expanduser()
        if folder.is_dir():
            return folder / file if (folder / file).is_file() else None
        try:
            if (cached := hub.try_to_load_from_cache(self.name, file)) is not None:
                return Path(cached) if isinstance(cached, str) else None
            if file == WEIGHTS:
                log.warning("Downloading the model %s. This happens once.", self.name)
            return Path(hub.hf_hub_download(self.name, file))
        except RemoteEntryNotFoundError:
            return None
        except Exception as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise SetupError(
                f"The model {self.name} is no folder, and could not be downloaded ({cause}). Check its name "
                f"and the network, or name a folder in {self.variable}."
            ) from None

    def path(self, file: str) -> Path:
        if found := self.find(file):
            return found
        raise SetupError(f"The model {self.name} has no {file}.")

    def json(self, file: str) -> Any:
        """The file's content, or an empty mapping when the model has no such file."""
        path = self.find(file)
        try:
            return json.loads(path.read_bytes()) if path else {}
        except ValueError as error:
            raise self.damaged(file, error) from None

    def damaged(self, file: str, error: Exception) -> SetupError:
        return SetupError(f"The {file} of the model {self.name} is damaged ({error}). Download it again.")

    @cached_property
    def config(self) -> dict[str, Any]:
        self.path("config.json")
        return dict(self.json("config.json"))

    @cached_property
    def digest(self) -> str:
        """Identifies the weights, whatever name or folder they came by."""
        shards = (
            sorted(set(self.json(f"{WEIGHTS}.index.json").get("weight_map", {}).values()))
            if not self.find(WEIGHTS)
            else [WEIGHTS]
        )
        digest = hashlib.sha256()
        for name in shards or ["pytorch_model.bin"]:
            with self.path(name).open("rb") as weights:
                hashlib.file_digest(weights, lambda: digest)
        return digest.hexdigest()

    @cached_property
    def positions(self) -> int:
        return int(self.config.get("max_position_embeddings", 512)) - first_position(self.config)

    @cached_property
    def embedding_window(self) -> int:
        """The most tokens of a text that the model was made to embed."""
        return int(self.json("sentence_bert_config.json").get("max_seq_length") or self.positions)

    def tokenizer(self, max_tokens: int | None) -> Tokenizer:
        path = self.path("tokenizer.json")
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:
            raise self.damaged("tokenizer.json", error) from None
        tokenizer.no_padding()
        if max_tokens:
            tokenizer.enable_truncation(max_tokens)
        else:
            tokenizer.no_truncation()
        return tokenizer
