"""`askagain check` on a reference list: catalogues say what exists, and a model what it recalls."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from askagain.checking.gate import Tally
from askagain.checking.reference_memory import Ask, Memory, recall
from askagain.config.access import may_go_online
from askagain.config.documents import read_yaml
from askagain.config.fields import suggestion
from askagain.config.labelling import (
    SERVICES,
    Catalogue,
    FileCatalogue,
    ServiceCatalogue,
    looks_like_a_service,
)
from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.inputs.reference import Reference
from askagain.inputs.reference_lists import read_references
from askagain.inputs.tables import is_table
from askagain.inputs.text import first_bytes
from askagain.labelling.catalogues.files import iter_catalogue
from askagain.labelling.catalogues.local import FORMAT, LocalCatalogue, build_index
from askagain.labelling.catalogues.remote import RemoteCatalogue
from askagain.labelling.catalogues.search import Source
from askagain.labelling.citation_findings import (
    CitationFinding,
    Outcome,
    find_citations,
    why_untitled,
)
from askagain.workspace import RESULTS


@dataclass(frozen=True)
class CheckedReference:
    finding: CitationFinding
    memory: Memory | None  # None without a model or a title

    @property
    def score(self) -> float | None:
        return self.memory.score if self.memory else None


@dataclass(frozen=True)
class CheckedList:
    references: list[CheckedReference]  # worst first
    catalogues: list[str]
    comprehensive: bool  # whether a title that they all lack can be called invented
    model: str | None

    @property
    def tally(self) -> Tally:
        tally = Tally("references")
        for finding in (one.finding for one in self.references):
            if finding.outcome is not Outcome.NOT_CHECKED:
                tally.add(None if finding.outcome is Outcome.FOUND else str(finding.outcome))
            elif finding.fix:
                tally.add(None)
                tally.unanswered += 1
            else:
                tally.left_out += 1
        return tally


def named_catalogue(word: str, complete: bool) -> Catalogue:
    """A service, a file of records, or a YAML file that holds an entry of `catalogues`."""
    entry = {"service": word} if word in SERVICES else {"file": word, "complete": complete}
    if word.endswith((".yaml", ".yml")):
        entry = read_yaml(Path(word))
    if "file" not in entry:
        return ServiceCatalogue.checked(entry, f"--catalogue {word}")
    catalogue = FileCatalogue.checked(entry, f"--catalogue {word}")
    if looks_like_a_service(catalogue):
        raise UserError(
            f"--catalogue: `{word}` is no file or service. {suggestion(word, SERVICES)}"
        )
    return catalogue


def check_references(
    path: Path,
    catalogues: Sequence[Catalogue],
    ask: Ask | None = None,
    model: str | None = None,
    samples: int | None = None,
) -> CheckedList:
    """`ask` puts a query to the model whose name is `model`."""
    references = list(iter_catalogue(path, None)) if is_table(path) else read_references(path)
    if not references:
        raise UserError(f"{path}: holds no references. Add at least one.")
    sources = [_open(catalogue) for catalogue in catalogues]
    findings = find_citations(references, sources) if sources else list(map(_unasked, references))
    memories: Sequence[Memory | None] = [None] * len(findings)
    if ask:
        memories = recall([finding.reference for finding in findings], ask, samples)
    checked = list(map(CheckedReference, findings, memories))
    return CheckedList(
        sorted(checked, key=_badness),
        [source.name for source in sources],
        any(source.comprehensive for source in sources),
        model,
    )


def _unasked(reference: Reference) -> CitationFinding:
    reason = "no catalogue was asked" if reference.title else why_untitled(reference)
    return CitationFinding(reference, Outcome.NOT_CHECKED, reason)


def _badness(one: CheckedReference) -> tuple[int, float]:
    return list(Outcome).index(one.finding.outcome), 2.0 if one.score is None else one.score


def _open(catalogue: Catalogue) -> Source:
    if not isinstance(catalogue, FileCatalogue):
        cache, writer = Path(RESULTS.catalogue_cache), f"check.{uuid.uuid4().hex[:12]}"
        return RemoteCatalogue(catalogue, cache=cache, writer=writer, online=may_go_online())
    first_bytes(catalogue.file)
    file = Path(catalogue.file).resolve()
    # Named for the file's state, so that an edited file is indexed anew.
    name = fingerprint(str(file), catalogue.column)[:16]
    state = fingerprint(file.stat().st_size, file.stat().st_mtime_ns, FORMAT)[:8]
    index = Path(RESULTS.index(f"{name}-{state}"))
    if not index.exists():
        build_index(catalogue.file, index, catalogue.column)
        for outdated in set(index.parent.glob(f"{name}-*{index.suffix}")) - {index}:
            outdated.unlink(missing_ok=True)
    return LocalCatalogue(catalogue, index)
