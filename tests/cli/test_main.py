import subprocess
import sys
from importlib.metadata import version

import pytest
from PIL import Image
from typer.testing import CliRunner

import ddr as package
from ddr.cli.main import app


def ddr(*arguments, cwd=None, python=()):
    command = [sys.executable, *python, "-m", "ddr", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)


@pytest.mark.parametrize("arguments", [["--help"], ["generate", "set", "--pages", "1"]])
def test_torch_is_not_imported(tmp_path, arguments):
    run = ddr(*arguments, cwd=tmp_path, python=("-X", "importtime"))
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 0
    assert "typer" in imported
    assert "torch" not in imported


def test_export_imports_neither_the_generator_nor_a_progress_bar():
    code = "import sys, ddr; ddr.export; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "ddr.workflows.export" in imported
    assert not {"ddr.typeset", "reportlab", "rich"} & set(imported)


def test_a_mistake_is_one_line_and_status_2(tmp_path):
    run = ddr("generate", "set", "--pages", "1", "--style", "ieeee", cwd=tmp_path)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "did you mean 'ieee'" in run.stderr


def test_preview_draws_a_sheet(tmp_path):
    assert ddr("preview", "--style", "acl", "--pages", "2", "--out", "sheet.png", cwd=tmp_path).returncode == 0
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert sheet.width > sheet.height > 600
        assert len(sheet.getcolors(1 << 24)) > 500


def test_a_shown_style_is_a_style_file(tmp_path):
    assert "thesis" in ddr("style", "list").stdout
    (tmp_path / "mine.toml").write_text(ddr("style", "show", "lncs").stdout)
    assert ddr("generate", "set", "--pages", "1", "--style", "mine.toml", cwd=tmp_path).returncode == 0


def test_the_version_and_the_lazy_functions_can_be_found():
    assert CliRunner().invoke(app, ["--version"]).output == f"ddr {version('ddr-layout')}\n"
    assert {"detect", "train", "__version__"} <= set(dir(package))


def test_short_help_works_at_every_level_and_cuts_no_summary():
    for arguments in ([], ["style"], ["style", "fit"]):
        result = CliRunner().invoke(app, [*arguments, "-h"])
        assert result.exit_code == 0
        assert "..." not in result.output.partition("Commands:")[2]
