"""`ddr.export`: a set in another format, or chargrids of a user's own PDFs."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from ddr.datasets.export import FORMATS
from ddr.datasets.export.job import Document, Job, Split
from ddr.datasets.export.output import Stage, check_unused, write_export, write_manifest
from ddr.datasets.export.sets import SetReader
from ddr.datasets.export.splits import check_shares
from ddr.datasets.fields import NOTES
from ddr.datasets.ledger import digest
from ddr.datasets.locate import visible
from ddr.datasets.manifest import MANIFEST
from ddr.errors import UserError
from ddr.files import nearest
from ddr.labels import load_scheme
from ddr.progress import Report, progress


def export(
    source: str | Path,
    out: str | Path,
    to: str,
    *,
    labels: str | Path | None = None,
    shares: Sequence[float] | None = None,
    seed: int = 0,
    mask: bool = False,
    model: str | Path | None = None,
    password: str | None = None,
    show_progress: bool = False,
) -> dict[str, int]:
    """Writes the set `source` to the new or empty folder `out`, and returns the number of pages in each split.

    `labels` is a scheme to relabel by. `shares` are those of train, val and test; without them a set keeps its own
    splits. `mask` hides half of the words on `pix2struct`'s images. For `chargrid`, `source` may instead be a PDF or
    a folder of them, whose regions `model` then finds. The same call finishes an export that was stopped.
    """
    source, out = Path(source), Path(out)
    if to not in FORMATS:
        raise UserError(f"there is no format {to!r}; {nearest(to, FORMATS)}")
    if mask and to != "pix2struct":
        raise UserError(f"--mask is for pix2struct, not {to}; leave it out")
    if shares is not None:
        check_shares(shares)
    scheme = None if labels is None else load_scheme(labels)
    check_unused(out)
    if to == "chargrid" and _is_pdfs(source):
        from ddr.workflows.pdfgrids import export_pdfs  # it loads the detector

        return export_pdfs(source, out, scheme, shares, seed, Path(model) if model else None, password, show_progress)
    if model is not None:
        raise UserError(f"--model finds regions for chargrids of PDFs, and {source} is read as a set; leave it out")
    if source.suffix.lower() == ".pdf":
        raise UserError(f"{source} is a PDF, which gives only chargrid; for its boxes, use ddr detect")

    reader, (write, records) = SetReader(source, scheme, password), FORMATS[to]
    if records == "needed" and not reader.has_records:
        raise UserError(f"{source} has no text records, which {to} needs; make a set with ddr generate --text")
    info = reader.info | ({"scheme": scheme.name} if scheme else {})
    for note in info.pop(NOTES, []):
        if show_progress:
            print(f"ddr: {note}", file=sys.stderr)
    splits = reader.splits(shares, seed)
    counts = {split: reader.count_pages(places) for split, places in splits.items()}

    def fill(stage: Stage) -> None:
        left = _remaining(reader, splits, records != "unused", stage, report)
        write(Job(stage, reader.classes, left, info, seed, mask))
        write_manifest(stage.folder, to, reader.classes, counts, seed)

    key = digest(chain([to, splits, seed, mask], reader.fingerprint()))
    with progress("Exporting", sum(counts.values()), show=show_progress) as report:
        write_export(out, key, fill)
    return counts


def _is_pdfs(source: Path) -> bool:
    if not source.is_dir():
        return source.suffix.lower() == ".pdf"
    is_generated = (source / MANIFEST).exists() and (source / "images").is_dir()
    return not is_generated and bool(visible(source, "**/*.[pP][dD][fF]"))


def _remaining(
    reader: SetReader, splits: dict[str, list[int]], with_text: bool, stage: Stage, report: Report
) -> dict[str, Split]:
    """The documents that `stage` does not hold yet."""
    pages = {
        split: range(reader.count_pages(places[: stage.done.get(split, 0)]), reader.count_pages(places))
        for split, places in splits.items()
    }
    done, total = sum(left.start for left in pages.values()), sum(left.stop for left in pages.values())

    def documents(split: str) -> Iterator[Document]:
        nonlocal done
        held = stage.done.get(split, 0)
        for count, document in enumerate(reader.documents(splits[split][held:], with_text), held + 1):
            yield document
            stage.advance(split, count)
            done += len(document.samples)
            report(done, f"{done:,} of {total:,} pages")

    return {split: Split(documents(split), pages[split]) for split in splits}
