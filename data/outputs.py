"""What `predict` writes: JSON Lines, or for a parser CoNLL-U or brackets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from baseliner.data.inputs import Request
from baseliner.data.readers.conll import CONLLU
from baseliner.data.readers.decode import decode, lines_of
from baseliner.data.readers.sentences import CONLL_SUFFIXES, read_sentences
from baseliner.data.readers.table import Layout
from baseliner.nlp.constituency.heads import dependencies
from baseliner.nlp.constituency.trees import brackets

FORMATS = {"parse": ("json", "conllu"), "constituency": ("json", "brackets", "conllu")}
Record = Mapping[str, Any]


def _words(record: Record) -> Iterator[dict[str, str]]:
    """The CoNLL-U columns that a parser fills, for each word."""
    if "tree" in record:
        columns: dict[str, Any] = dict(zip(("head", "deprel"), dependencies(record["tree"]), strict=True))
        columns["xpos"] = brackets(record["tree"]).tags
    else:
        named = {"upos": "tags", "xpos": "fine_tags", "head": "heads", "deprel": "relations"}
        columns = {column: record[key] for column, key in named.items() if key in record}
    for i, token in enumerate(record["tokens"]):
        cells = {"id": i + 1, "form": token, **{name: own[i] for name, own in columns.items()}}
        yield {name: " ".join(str(cell).split()) or "_" for name, cell in cells.items()}


def as_conllu(records: Sequence[Record], request: Request) -> str:
    """A CoNLL-U input keeps its comments, multiword tokens, empty nodes and other columns."""
    source, words = request.source, [list(_words(record)) for record in records]
    table = (
        read_sentences(source, Layout(encoding=request.encoding)) if source.suffix in CONLL_SUFFIXES else None
    )
    if table is None or table.names != CONLLU or table.lines is None:
        rows = (
            ["\t".join(word.get(name, "_") for name in CONLLU) + "\n" for word in own] for own in words if own
        )
        return "".join("".join(own) + "\n" for own in rows)
    lines = lines_of(decode(source.content(), source.name, request.encoding)[0])
    for number, word in zip(table.lines.tolist(), (word for own in words for word in own), strict=True):
        line = lines[number - 1].strip()
        given = dict(zip(CONLLU, filter(str.strip, line.split("\t" if "\t" in line else None)), strict=True))
        lines[number - 1] = "\t".join((given | word | {"form": given["form"]}).values())
    return "\n".join(lines).rstrip() + "\n\n"
