import pytest

import ddr
from ddr.datasets.read import read_set

STYLE = """
extends = "acl"
document = { pages = 4, references = 0.2 }
body = { citations = "numeric" }
content = { headings = 0.5 }
floats = { figures = 0.6, tables = 1.4, table_series = 0, sideways = 0.0 }
"""


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """A set of three documents, with records and PDFs."""
    folder = tmp_path_factory.mktemp("generated")
    (folder / "style.toml").write_text(STYLE)
    settings = {"dpi": 72, "split": "val", "image_format": "png", "text": True, "pdf": True}
    return ddr.generate(folder / "set", 12, styles=folder / "style.toml", **settings)


@pytest.fixture(scope="session")
def truth(generated):
    """Its pages by their stems."""
    return {page.name.removesuffix(".png"): page for page in read_set(generated).pages}


@pytest.fixture
def export(generated, tmp_path):
    def exported(to, source=generated, name="out", **options):
        ddr.export(source, tmp_path / name, to, **options)
        return tmp_path / name

    return exported
