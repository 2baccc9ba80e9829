"""Chargrids of a user's own PDFs: characters from the text layer, and regions from the detector."""

from collections.abc import Sequence
from pathlib import Path

from ddr.datasets.export.chargrid import save_grids, write_legend
from ddr.datasets.export.output import Stage, write_export, write_manifest
from ddr.datasets.export.splits import distinct_stems, share_out
from ddr.datasets.ledger import digest, stamp
from ddr.datasets.pageset import SPLITS
from ddr.datasets.pdfchars import read_characters
from ddr.datasets.sourcepages import PdfPage, open_page, page_numbers
from ddr.datasets.sources import find_sources
from ddr.detector.predict import predict
from ddr.detector.store import load_network
from ddr.errors import UserError
from ddr.labels import CONFIDENT, Scheme
from ddr.page import ROLES, Page
from ddr.progress import progress
from ddr.workflows.detectjob import model_stamp


def export_pdfs(
    source: Path,
    out: Path,
    scheme: Scheme | None,
    shares: Sequence[float] | None,
    seed: int,
    model: Path | None,
    password: str | None,
    show_progress: bool,
) -> dict[str, int]:
    files = _by_stem(source)
    lengths = {name: len(page_numbers(path, password)) for name, path in files.items()}
    splits = share_out(lengths, shares or (1, 0), seed)
    network = load_network(model, None, None)
    if scheme and sorted(network.classes) != sorted(ROLES):
        raise UserError(f"{model or 'the model'} does not find the 15 roles, which --labels maps; leave --labels out")
    classes = scheme.classes if scheme else list(network.classes)
    totals = {split: sum(lengths[name] for name in files if splits[name] == split) for split in SPLITS}
    counts = {split: total for split, total in totals.items() if total}

    def save_page(name: str, number: int, folder: Path) -> bool:
        """Says whether the page has text."""
        with open_page(files[name], number, password) as opened:
            assert isinstance(opened, PdfPage)
            height, width = opened.pixels.shape[:2]
            regions = predict(network, opened.pixels, CONFIDENT)
            chars, boxes = read_characters(opened)
        page = Page(name, width, height, scheme.apply(regions) if scheme else regions)
        save_grids(folder / splits[name] / f"{name}_p{number:02d}.npz", page, classes, chars, boxes)
        return bool(chars)

    def fill(stage: Stage) -> None:
        done = sum(stage.done.values())
        for name, path in files.items():
            for number in range(stage.done.get(name, 0) + 1, lengths[name] + 1):
                if save_page(name, number, stage.folder) or name in stage.done:  # a PDF counts from its first text
                    stage.advance(name, number)
                done += 1
                report(done, f"{done:,} pages")
            if name not in stage.done:
                raise UserError(f"{path} has no text layer to make chargrids from; add one by OCR, or move it away")
        write_legend(stage.folder, classes)
        write_manifest(stage.folder, "chargrid", classes, counts, seed)

    stamps = {name: stamp(path) for name, path in files.items()}
    key = digest([stamps, splits, seed, scheme and scheme.to_json(), model_stamp(model)])
    with progress("Exporting", sum(lengths.values()), show=show_progress) as report:
        write_export(out, key, fill)
    return counts


def _by_stem(source: Path) -> dict[str, Path]:
    errors: list[UserError] = []
    found = [each for each in find_sources([source], errors.append) if each.path.suffix.lower() == ".pdf"]
    if errors:
        raise errors[0]
    return dict(zip(distinct_stems(each.name for each in found), (each.path for each in found), strict=True))
