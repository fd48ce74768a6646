"""A frozen pretrained transformer. A text past its length is read in chunks, so that none of it is lost."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural.loop import batches
from baseliner.nlp.neural.runtime import computing, device, tensor
from baseliner.nlp.text.strings import buffers
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import in_parallel, offsets_of, shards

LONGEST_CHUNK = 256
"""In word pieces. Sentence encoders are trained on no more, and attention costs the square of it."""
_SLAB = 1 << 20  # bytes or tokens that are split into pieces at once
_CELLS = {"cpu": 768, "cuda": 1 << 14}  # pieces in a batch


class Transformer:
    def __init__(self, source: str) -> None:
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        try:
            model, loading = AutoModel.from_pretrained(
                source, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
            )
            self.tokenizer = AutoTokenizer.from_pretrained(
                source, trust_remote_code=False, add_prefix_space=True
            )
        except Exception as error:  # each file format and model has errors of its own
            cause = "it needs code of its own, which is never run" if "custom code" in str(error) else error
            raise InputError(
                f"Cannot load the encoder {source}: {str(cause).splitlines()[0].rstrip('.')}."
            ) from None
        if any("pooler" not in name for name in loading["missing_keys"]):
            raise InputError(f"The encoder {source} lacks some of its weights.")
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise InputError(f"The encoder {source} lacks its tokenizer's files.")
        self.model = model.to(device()).eval()
        self.dimensions: int = model.config.hidden_size
        positions = getattr(model.config, "max_position_embeddings", None) or np.inf
        self.chunk = min(LONGEST_CHUNK, self.tokenizer.model_max_length, positions - 2)
        self._lock = threading.Lock()  # a call changes the tokenizer's settings

    def _pieces(self, texts: list[Any], **options: Any) -> Any:
        with self._lock:
            return self.tokenizer(
                texts,
                truncation=True,
                max_length=self.chunk,
                return_overflowing_tokens=True,
                return_token_type_ids=False,
                return_attention_mask=False,
                **options,
            )

    def _sums(
        self, ids: list[Array], owners: list[Array], all_layers: bool, rows: Array
    ) -> tuple[Array, Any]:
        """(the owners of the pieces in some chunks, the sum of each one's states)"""
        lengths = np.array([len(ids[row]) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.zeros(mask.shape, np.int64)
        padded[mask] = np.concatenate([ids[row] for row in rows])
        model = self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model
        with computing():
            out = model(
                input_ids=tensor(padded), attention_mask=tensor(mask), output_hidden_states=all_layers
            )
            states = out.last_hidden_state
            if all_layers:  # their scales differ a hundredfold in GPT-2
                states = sum(torch.layer_norm(own, own.shape[-1:]) for own in out.hidden_states)
                states = states / len(out.hidden_states)
            distinct, places = np.unique(np.concatenate([owners[row] for row in rows]), return_inverse=True)
            sums = torch.zeros(len(distinct), states.shape[-1])
            return distinct, sums.index_add_(0, torch.from_numpy(places), states[tensor(mask)].cpu()).numpy()

    def _means(self, pieces: Any, owners_of: Callable[[int], Any], size: int, all_layers: bool) -> Array:
        """For each of `size` owners, the mean state of its pieces. A piece owned by `size` is left out."""
        ids = pieces["input_ids"]
        owners = [np.broadcast_to(owners_of(chunk), len(own)) for chunk, own in enumerate(ids)]
        lengths, cells = np.array([len(own) for own in ids]), _CELLS[device().type]
        parts = batches(lengths, np.flatnonzero(lengths), cells, cells=cells)[::-1]
        means = np.zeros((size + 1, self.dimensions), np.float32)
        for distinct, sums in in_parallel(partial(self._sums, ids, owners, all_layers), parts):
            means[distinct] += sums
        means /= np.bincount(np.concatenate(owners), minlength=size + 1).clip(1)[:, None]
        return means[:size]

    def texts(self, texts: pa.LargeStringArray) -> Array:
        """Texts x dimensions: the mean of the last layer. Equal texts are encoded once."""
        coded, done = texts.dictionary_encode(), 0
        found = np.zeros((len(coded.dictionary), self.dimensions), np.float32)
        for slab in shards(buffers(coded.dictionary)[1], _SLAB) if len(texts) else ():
            pieces = self._pieces(coded.dictionary[done : done + (size := len(slab) - 1)].to_pylist())
            found[done : done + size] = self._means(
                pieces, pieces["overflow_to_sample_mapping"].__getitem__, size, False
            )
            done += size
        return found[np.asarray(coded.indices)]

    def _words(self, sentences: list[list[str]]) -> Array:
        pieces, offsets = (
            self._pieces(sentences, is_split_into_words=True),
            offsets_of(np.array([*map(len, sentences)])),
        )

        def owners_of(chunk: int) -> Array:
            start = offsets[pieces["overflow_to_sample_mapping"][chunk]]
            return np.array(
                [offsets[-1] if i is None else start + i for i in pieces.word_ids(chunk)], np.int64
            )

        return self._means(pieces, owners_of, offsets[-1], True)

    def words(self, tokens: Tokens) -> Array:
        """float16, tokens x dimensions: the mean over all layers and over a word's pieces."""
        found = np.zeros((len(tokens.ids), self.dimensions), np.float16)
        for slab in shards(tokens.offsets, _SLAB // 16) if len(tokens.ids) else ():
            words = tokens.words.take(tokens.ids[slab[0] : slab[-1]])
            sentences = pa.LargeListArray.from_arrays(slab - slab[0], words).to_pylist()
            if any(sentences):
                found[slab[0] : slab[-1]] = self._words([own for own in sentences if own])
        return found

    def save(self, folder: Path) -> None:
        with self._lock:
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
