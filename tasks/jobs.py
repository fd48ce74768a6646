"""The jobs, by name. Each is imported only when it is used."""

from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from baseliner.data.model_files import job_of_file, read_model_file
from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.saved import describe_model
from baseliner.nlp.storage import read_json
from baseliner.tasks.registry import registered_model


class Listing(NamedTuple):
    job: str
    model: str
    demo: str
    inputs: str = "baseliner.data.inputs:texts"
    recognises: str | None = None
    """Tells from a file that it is meant for this job."""


JOBS = {
    "classify": Listing(
        "baseliner.tasks.classify.job:JOB",
        "baseliner.nlp.classify.classifier:TextClassifier",
        "baseliner.data.demo:classify",
    ),
    "constituency": Listing(
        "baseliner.tasks.constituency.job:JOB",
        "baseliner.nlp.constituency.parser:ConstituencyParser",
        "baseliner.data.demo:trees",
        "baseliner.data.inputs:to_parse",
        "baseliner.data.treebanks:holds_trees",
    ),
    "parse": Listing(
        "baseliner.tasks.parse.job:JOB",
        "baseliner.nlp.parse.parser:Parser",
        "baseliner.data.demo:trees",
        "baseliner.data.inputs:to_parse",
    ),
    "tag": Listing(
        "baseliner.tasks.tag.job:JOB",
        "baseliner.nlp.tag.tagger:Tagger",
        "baseliner.data.demo:tag",
        "baseliner.data.inputs:sentences",
        "baseliner.data.readers.sentences:holds_tagged",
    ),
    "lm": Listing(
        "baseliner.tasks.lm.job:JOB",
        "baseliner.nlp.lm.language_model:LanguageModel",
        "baseliner.data.demo:prose",
    ),
    "spell": Listing(
        "baseliner.tasks.spell.job:JOB",
        "baseliner.nlp.spell.corrector:Corrector",
        "baseliner.data.demo:spell",
    ),
    "embed": Listing(
        "baseliner.tasks.embed.job:JOB",
        "baseliner.nlp.embed.embedding:Embedding",
        "baseliner.data.demo:prose",
    ),
    "topics": Listing(
        "baseliner.tasks.topics.job:JOB",
        "baseliner.nlp.topics.topic_model:TopicModel",
        "baseliner.data.demo:paragraphs",
    ),
    "search": Listing(
        "baseliner.tasks.search.job:JOB",
        "baseliner.nlp.search.searcher:Searcher",
        "baseliner.data.demo:paragraphs",
    ),
    "translate": Listing(
        "baseliner.tasks.translate.job:JOB",
        "baseliner.nlp.translate.translator:Translator",
        "baseliner.data.demo:translate",
    ),
    "match": Listing(
        "baseliner.tasks.match.job:JOB",
        "baseliner.nlp.match.matcher:Matcher",
        "baseliner.data.demo:match",
        "baseliner.data.inputs:pairs",
    ),
}
DEFAULT_JOB = "classify"


def part_of(job: str, part: str) -> Any:
    """One of the things in a job's `Listing`."""
    if job not in JOBS:
        raise unknown("job", job, JOBS)
    module, _, name = getattr(JOBS[job], part).partition(":")
    return getattr(import_module(module), name)


def infer_job(path: Path) -> str:
    known = (job for job, listing in JOBS.items() if listing.recognises and part_of(job, "recognises")(path))
    return next(known, DEFAULT_JOB)


def model_folder(folder: str | Path) -> Path:
    """`folder`, that of the best model if it holds a run, or else that of the registered model so named."""
    folder = Path(folder).expanduser()
    is_model = (folder / "model.json").is_file() or job_of_file(folder)
    if not is_model and not (folder / "results.json").is_file() and len(folder.parts) == 1:
        return registered_model(folder.name) or folder
    if (folder / "results.json").is_file():
        try:
            ranking = list(read_json(folder / "results.json")["models"])
        except ValueError, KeyError, TypeError:
            raise InputError(
                f"{folder / 'results.json'} is damaged: name a model under {folder / 'models'}."
            ) from None
        saved = (folder / "models" / name for name in ranking)  # an outside system has no folder
        folder = next((model for model in saved if model.is_dir()), folder)
    return folder


def job_of(model: Path) -> str:
    return job_of_file(model) or describe_model(model_folder(model))["job"]


def load_model(path: str | Path) -> Any:
    """The model in a folder, an ARPA, vector or grammar file, the best one of a run, or a registered one."""
    path = model_folder(path)
    kind = part_of(job_of(path), "model")
    return read_model_file(path, kind) if path.is_file() else kind.load(path)
