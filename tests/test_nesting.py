import json

import pytest
from PIL import Image

import ddr
from ddr.datasets.read import read_set
from ddr.datasets.sources import find_sources
from ddr.files import read_toml
from ddr.style.styles import load_style

COCO = '{"info": %s, "images": [], "annotations": [], "categories": []}'


def lists(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize("depth", [101, 50_000])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lists.toml", lambda depth: f"a = {lists(depth)}"),
        ("keys.toml", lambda depth: f"{'a.' * depth}a = 1"),
        ("tables.toml", lambda depth: f"[{'a.' * depth}a]"),
        ("data.yaml", lambda depth: f"names: [a]\nmore:\n{'- ' * depth}a"),
        ("annotations.json", lambda depth: COCO % ('{"a":' * depth + "1" + "}" * depth)),
    ],
)
def test_a_file_nested_too_deeply_is_refused(tmp_path, name, text, depth):
    (tmp_path / name).write_text(text(depth))
    with pytest.raises(ddr.UserError, match=f"{name} is nested more than 100 levels"):
        (read_toml if name.endswith(".toml") else read_set)(tmp_path / name)


def test_the_limit_itself_is_allowed(tmp_path):
    (tmp_path / "a.toml").write_text(f"a = {lists(99)}")
    assert json.dumps(read_toml(tmp_path / "a.toml")["a"]) == lists(99)


@pytest.mark.parametrize(("depth", "variants", "message"), [(101, 0, "100 deep"), (30, 2, "1,000 variants")])
def test_styles_extend_one_another_only_so_far(tmp_path, depth, variants, message):
    for n in range(depth):
        (tmp_path / f"{n}.toml").write_text(f'extends = "{n + 1}.toml"\n' + "[[variants]]\n" * variants)
    (tmp_path / f"{depth}.toml").write_text('description = "the last"')
    with pytest.raises(ddr.UserError, match=message):
        load_style(tmp_path / "0.toml")


def test_yaml_aliases_are_not_multiplied_out(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    (tmp_path / "data.yaml").write_text(f"names: [text]\na0: &a0 x\n{doubling}path: *a60\n")
    assert read_set(tmp_path).classes == ["text"]


def test_xml_of_any_depth_is_read_and_its_entities_are_not_multiplied_out(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    (tmp_path / "a.xml").write_text(f"<annotation>{'<a>' * 50_000}{'</a>' * 50_000}</annotation>")
    assert len(read_set(tmp_path).pages) == 1
    doubling = "".join(f'<!ENTITY a{n + 1} "&a{n};&a{n};">' for n in range(40))
    (tmp_path / "a.xml").write_text(
        f'<!DOCTYPE a [<!ENTITY a0 "{"x" * 999}">{doubling}]><annotation>&a40;</annotation>'
    )
    with pytest.raises(ddr.UserError, match="not valid XML"):
        read_set(tmp_path)


def test_folders_have_a_deepest_level_and_may_hold_loops(tmp_path):
    deepest = tmp_path.joinpath(*"a" * 100)
    deepest.mkdir(parents=True)
    Image.new("L", (9, 9)).save(deepest / "a.png")
    (tmp_path / "a.xml").write_text("<annotation/>")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "a.jpg").symlink_to("a.jpg")
    assert len(find_sources([tmp_path], print)) == len(read_set(tmp_path).pages) == 1
    (deepest / "a").mkdir()
    for read in (read_set, lambda folder: find_sources([folder], print)):
        with pytest.raises(ddr.UserError, match="more than 100 levels"):
            read(tmp_path)
