import json
from types import SimpleNamespace

import numpy as np
import pypdfium2
import pytest

import ddr
from commands import contents
from ddr.datasets.sourcepages import open_page
from ddr.page import ROLES, Box, Region
from ddr.render.raster import darkest_channel


@pytest.fixture(autouse=True)
def detector(monkeypatch):
    """Finds one heading on every page."""
    monkeypatch.setattr("ddr.workflows.pdfgrids.load_network", lambda *_: SimpleNamespace(classes=list(ROLES)))
    monkeypatch.setattr("ddr.workflows.pdfgrids.predict", lambda *_: [Region("heading", Box(10, 20, 30, 50), 0.9)])


def test_characters_lie_on_their_ink_however_the_page_is_turned_or_cropped(export, generated, tmp_path):
    pdf = pypdfium2.PdfDocument(min((generated / "pdf").iterdir()))
    for page, angle in zip(pdf, (0, 90, 180, 270), strict=True):
        page.set_rotation(angle)
        page.set_cropbox(30, 40, 500, 700)
    (tmp_path / "pdfs").mkdir()
    pdf.save(tmp_path / "pdfs" / "my.paper.pdf")
    out = export("chargrid", tmp_path / "pdfs", labels="doclaynet")
    legend = json.loads((out / "legend.json").read_bytes())
    for number in range(1, 5):
        arrays = dict(np.load(out / "train" / f"my_paper_p{number:02d}.npz"))
        with open_page(tmp_path / "pdfs" / "my.paper.pdf", number) as page:
            ink = darkest_channel(page.pixels) < 215
        letters = arrays["chargrid"] == legend["characters"].index("e")
        assert letters.sum() > 500 and ink[letters].mean() > 0.5
        assert legend["classes"][arrays["mask"][20, 10]] == "Section-header"
        assert np.count_nonzero(arrays["mask"]) == 20 * 30


def test_a_pdf_without_text_is_refused(export, tmp_path):
    pdf = pypdfium2.PdfDocument.new()
    pdf.new_page(100, 100)
    pdf.save(tmp_path / "scan.pdf")
    with pytest.raises(ddr.UserError, match="no text layer"):
        export("chargrid", tmp_path / "scan.pdf")
    with pytest.raises(ddr.UserError, match="use ddr detect"):
        export("coco", tmp_path / "scan.pdf")
    assert not (tmp_path / "out").exists()


def test_a_stopped_export_goes_on_from_its_page(export, generated, tmp_path, monkeypatch):
    pdf, pages = min((generated / "pdf").iterdir()), []

    def predict(*_):
        pages.append(None)
        if len(pages) == 3:
            raise KeyboardInterrupt
        return []

    monkeypatch.setattr("ddr.workflows.pdfgrids.predict", predict)
    with pytest.raises(KeyboardInterrupt):
        export("chargrid", pdf)
    resumed = contents(export("chargrid", pdf))
    assert len(pages) == 5
    assert resumed == contents(export("chargrid", pdf, "whole"))
