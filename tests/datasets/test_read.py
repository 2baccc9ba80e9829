"""Sets as other tools write them. Each page is white with one black patch, on which its box must land."""

import json

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps
from reportlab.pdfgen.canvas import Canvas

from ddr.datasets.check import check
from ddr.datasets.read import read_set
from ddr.errors import UserError
from ddr.images import read_image

PATCH = 8, 16, 40, 32
YOLO_LINE = "1 0.3 0.2 0.4 0.13333333\n"


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DDR_CACHE", str(tmp_path_factory.mktemp("cache")))


def picture():
    image = Image.new("L", (80, 120), 255)
    image.paste(0, PATCH)
    return image


def put(path, content, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Image.Image):
        content.save(path, **options)
    else:
        path.write_text(
            content if isinstance(content, str) else json.dumps(content), **({"encoding": "utf-8"} | options)
        )


def coco(name="a.png", image=(), box=(), **whole):
    return {
        "images": [{"id": 0, "file_name": name, "width": 80, "height": 120, **dict(image)}],
        "categories": [{"id": 0, "name": "figure"}],
        "annotations": [{"id": 0, "image_id": 0, "category_id": 0, "bbox": [8, 16, 32, 16], **dict(box)}],
    } | whole


def assert_on_ink(pageset, boxes=1, slack=0.01):
    labelled = [page for page in pageset.pages if page.regions]
    assert len(labelled) == boxes
    for page in labelled:
        pixels = read_image(pageset.images / page.name)
        rows, columns = np.nonzero(np.atleast_3d(pixels).min(axis=2) < 128)
        assert pixels.shape[:2] == (page.height, page.width)
        ink = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        assert page.regions[0].box == pytest.approx(ink, abs=slack)


@pytest.mark.parametrize(
    ("labels", "name", "image"),
    [
        ("annotations.json", "a.png", "images/a.png"),
        ("annotations.json", "sub\\a.png", "images/sub/a.png"),
        ("annotations.json", "D:\\data\\pages\\a.png", "images/a.png"),
        ("annotations.json", "a.png", "images/a.PNG"),
        ("result.json", "images/a.png", "images/a.png"),
        ("result.json", "../../label-studio/media/upload/1/a.png", "images/a.png"),
        ("valid/_annotations.coco.json", "a.png", "valid/a.png"),
        ("annotations/instances_default.json", "a.png", "images/default/a.png"),
        ("COCO/val.json", "a.png", "PNG/a.png"),
        ("val.json", "a.png", "val/a.png"),
    ],
)
def test_coco_layouts_with_ids_from_zero_no_info_and_a_byte_order_mark(tmp_path, labels, name, image):
    put(tmp_path / labels, coco(name), encoding="utf-8-sig")
    put(tmp_path / image, picture())
    assert_on_ink(read_set(tmp_path))
    assert_on_ink(read_set(tmp_path / labels))


def test_a_parent_category_is_no_class_but_an_unused_one_is(tmp_path):
    names = {7: ("layout", "none"), 0: ("figure", "layout"), 9: ("table", "layout")}
    categories = [{"id": n, "name": name, "supercategory": parent} for n, (name, parent) in names.items()]
    put(tmp_path / "annotations.json", coco(categories=categories, box={"image_id": "0", "category_id": 0.0}))
    assert read_set(tmp_path, missing="keep").classes == ["figure", "table"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("{", "not valid JSON"),
        ([], "not a COCO file"),
        (coco(annotations=None), '"annotations" must be there'),
        (coco(images=coco()["images"] * 2), "have the id 0"),
        (coco(box={"image_id": 5}), "annotation 1 has the image_id 5"),
        (coco(box={"category_id": 5}), "category_id 5"),
        (coco(box={"bbox": [1, 2, 3]}), "not 4 finite numbers"),
        (coco(box={"bbox": [1, 2, 3, float("nan")]}), "not 4 finite numbers"),
        (coco(image={"width": 0}), "width and height"),
        ({"doc": {"figures": []}}, "pages_annotated"),
    ],
)
def test_labels_that_cannot_be_understood_are_refused(tmp_path, labels, message):
    put(tmp_path / "annotations.json", labels)
    with pytest.raises(UserError, match=f"annotations.json.*{message}"):
        read_set(tmp_path)


def test_a_folder_with_no_labels_or_several_is_refused(tmp_path):
    with pytest.raises(UserError, match="holds no labels"):
        read_set(tmp_path)
    put(tmp_path / "train.json", coco())
    put(tmp_path / "val.json", coco())
    with pytest.raises(UserError, match=r"several.*train.json.*val.json"):
        read_set(tmp_path)


def test_missing_images_are_named_and_borrow_no_other_pages_file(tmp_path):
    labels = coco()
    labels["images"].append(labels["images"][0] | {"id": 1, "file_name": "lost/a.png"})
    put(tmp_path / "annotations.json", labels)
    put(tmp_path / "images/a.png", picture())
    with pytest.raises(UserError, match=r"lost/a\.png"):
        read_set(tmp_path)
    assert [page.name for page in read_set(tmp_path, missing="skip").pages] == ["a.png"]


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("labelled_upright", [False, True])
def test_exif_rotation_whether_or_not_the_labelling_tool_heeded_it(tmp_path, suffix, orientation, labelled_upright):
    exif = Image.Exif()
    exif[274] = orientation
    put(tmp_path / f"a.{suffix}", picture(), exif=exif)
    labels = coco(f"a.{suffix}")
    if labelled_upright:
        with Image.open(tmp_path / f"a.{suffix}") as image:
            x0, y0, x1, y1 = ImageOps.exif_transpose(image).point(lambda value: value < 128).getbbox()
        labels = coco(f"a.{suffix}", {"width": 120, "height": 80}, {"bbox": [x0, y0, x1 - x0, y1 - y0]})
    put(tmp_path / "annotations.json", labels)
    assert_on_ink(read_set(tmp_path))
    assert check(tmp_path).ok


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("a.png", lambda image: Image.merge("LA", (Image.new("L", image.size), ImageOps.invert(image)))),
        ("a.png", lambda image: image.convert("P")),
        ("a.JPG", lambda image: image.convert("CMYK")),
        ("a.TIF", lambda image: image.convert("1")),
        ("a.png", lambda image: Image.fromarray(np.asarray(image, np.uint16) * 220 + 5000)),
        ("a.png", lambda image: image.resize((160, 240), Image.Resampling.NEAREST)),
    ],
)
def test_any_kind_or_size_of_image(tmp_path, name, convert):
    put(tmp_path / "annotations.json", coco(name))
    put(tmp_path / name, convert(picture()))
    assert_on_ink(read_set(tmp_path))


def test_a_multi_page_tiff_needs_the_page_number(tmp_path):
    put(tmp_path / "a.tif", Image.new("L", (50, 50), 255), save_all=True, append_images=[picture()])
    put(tmp_path / "annotations.json", coco("a.tif", {"page": 2}))
    assert_on_ink(read_set(tmp_path))
    for image, message in ({}, "do not say which"), ({"page": 3}, "page 3 is labelled"):
        put(tmp_path / "annotations.json", coco("a.tif", image))
        with pytest.raises(UserError, match=message):
            read_set(tmp_path)
        assert not check(tmp_path).ok


def write_pdf(path, pages, **options):
    canvas = Canvas(str(path), **options)
    for size in pages:
        canvas.setPageSize(size)
        canvas.rect(100, 100, 200, 50, stroke=0, fill=1)
        canvas.showPage()
    canvas.save()


def figures(*placed):
    keys = "page", "page_width", "page_height", "region_bb"
    entries = [dict(zip(keys, row, strict=True), figure_type="Table", caption_bb=[1, 1, 5, 5]) for row in placed]
    return {"doc": {"figures": entries, "pages_annotated": [1]}}


def test_pdffigures_with_rotation_a_crop_box_and_mixed_sizes(tmp_path):
    write_pdf(tmp_path / "plain", [(612, 792), (400, 600), (400, 600), (500, 300)])
    pdf = pypdfium2.PdfDocument(tmp_path / "plain")
    pdf[1].set_rotation(90)
    pdf[2].set_cropbox(50, 60, 350, 560)
    pdf.save(tmp_path / "doc.pdf")
    placed = (
        (2, 600, 400, [100, 100, 150, 300]),
        (3, 300, 500, [50, 410, 250, 460]),
        (4, 1000, 600, [200, 300, 600, 400]),
    )
    put(tmp_path / "annotations.json", figures(*placed))
    pageset = read_set(tmp_path)
    assert [page.name for page in pageset.pages] == [f"doc_p0{n}.png" for n in (1, 2, 3, 4)]
    assert [region.label for region in pageset.pages[1].regions] == ["Table", "Caption"]
    assert_on_ink(pageset, boxes=3, slack=1.5)


def test_pdffigures_with_a_missing_or_locked_pdf(tmp_path):
    put(tmp_path / "annotations.json", figures((1, 400, 600, [100, 450, 300, 500])))
    with pytest.raises(UserError, match=r"doc\.pdf"):
        read_set(tmp_path)
    write_pdf(tmp_path / "doc.pdf", [(400, 600)], encrypt="word")
    with pytest.raises(UserError, match="password"):
        read_set(tmp_path)
    assert_on_ink(read_set(tmp_path, password="word"), slack=1.5)


@pytest.mark.parametrize(
    ("names", "text", "image", "labels", "given"),
    [
        ("data.yaml", "path: D:\\data\nnames: [text, no]", "images/val/a.PNG", "labels/val/a.txt", "."),
        ("data.yaml", "names:\n  1: no\n  0: text", "images/val/a.1.png", "labels/val/a.1.txt", "images/val"),
        ("data.yaml", "val: ../valid/images\nnames: [text, no]", "valid/images/a.png", "valid/labels/a.txt", "valid"),
        ("conf/my.yaml", "path: ../set\nnames: [text, no]", "set/images/a.png", "set/labels/a.txt", "conf/my.yaml"),
        ("classes.txt", "text\r\nno\r\n", "a.png", "a.txt", "."),
        ("obj.names", "text\nno", "obj_train_data/a.png", "obj_train_data/a.txt", "."),
    ],
)
def test_yolo_layouts(tmp_path, names, text, image, labels, given):
    put(tmp_path / names, text, encoding="utf-8-sig")
    put(tmp_path / image, picture())
    put(tmp_path / labels, YOLO_LINE, encoding="utf-8-sig")
    pageset = read_set(tmp_path / given)
    assert (pageset.classes, pageset.pages[0].regions[0].label) == (["text", "no"], "no")
    assert_on_ink(pageset)


@pytest.fixture
def yolo(tmp_path):
    put(tmp_path / "data.yaml", "names: [text, figure]")
    put(tmp_path / "images/val/a.png", picture())
    put(tmp_path / "images/train/unlabelled.png", picture())
    return tmp_path


def test_yolo_outlines_splits_and_pages_without_labels(yolo):
    put(yolo / "labels/val/a.txt", "1 0.1 0.13333333 0.5 0.2 0.3 0.26666667\n\n")
    assert_on_ink(whole := read_set(yolo))
    assert (len(whole.pages), len(read_set(yolo / "images/val").pages)) == (2, 1)
    assert "read every split" in check(yolo).notes[0]


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("a", "2 .5 .5 .1 .1", "line 1 has the class 2"),
        ("a", "1 40 50 10 10", "fraction of the page"),
        ("a", "1 0,5 0,5 0,1 0,1", "not 5 finite numbers"),
        ("lost", YOLO_LINE, "images/val/lost"),
    ],
)
def test_faulty_yolo_labels(yolo, name, line, message):
    put(yolo / f"labels/val/{name}.txt", line)
    with pytest.raises(UserError, match=message):
        read_set(yolo)


VOC = """<annotation><filename>C:\\old\\name.png</filename><size><width>{}</width><height>120</height></size>
<object><name> Body Text </name><bndbox><xmin>8.0</xmin><ymin>16</ymin><xmax>40</xmax><ymax>32</ymax></bndbox></object>
<object><name>Hard</name><difficult>1</difficult>
<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></object></annotation>"""


@pytest.mark.parametrize(
    ("labels", "image", "width"), [("a.XML", "a.png", 80), ("Annotations/a.xml", "JPEGImages/name.png", 0)]
)
def test_voc(tmp_path, labels, image, width):
    put(tmp_path / labels, VOC.format(width), encoding="utf-8-sig")
    put(tmp_path / "classes.txt", "Body Text")
    put(tmp_path / ".idea/workspace.xml", "<project/>")
    put(tmp_path / image, picture())
    assert_on_ink(pageset := read_set(tmp_path))
    assert [(r.label, r.crowd) for r in pageset.pages[0].regions] == [("Body Text", False), ("Hard", True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("<a", "not valid XML"), ("<PcGts/>", "not Pascal VOC"), (VOC.format(80).replace("8.0", ""), "object 1")],
)
def test_faulty_voc(tmp_path, text, message):
    put(tmp_path / "a.xml", text)
    with pytest.raises(UserError, match=f"a.xml.*{message}"):
        read_set(tmp_path)


@pytest.mark.parametrize("cores", [1, 2])
def test_check_counts_every_kind_of_fault(tmp_path, monkeypatch, cores):
    monkeypatch.setattr("ddr.datasets.check.usable_cores", lambda: cores)
    monkeypatch.setattr("ddr.datasets.check._DECODED_PER_WORKER", 1)
    labels = coco()
    names = "a.png", "lost.png", "small.png", "text.png", "cut.png"
    labels["images"] += [labels["images"][0] | {"id": n, "file_name": name} for n, name in enumerate(names, 1)]
    labels["annotations"] += [
        labels["annotations"][0] | {"bbox": b} for b in ([1, 1, 0, 5], [70, 1, 20, 5], [8, 16, 32, 16])
    ]
    put(tmp_path / "annotations.json", labels)
    put(tmp_path / "a.png", picture())
    put(tmp_path / "small.png", picture().resize((40, 60)))
    put(tmp_path / "text.png", "not an image")
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:60])
    checked = check(tmp_path, decode=True)
    assert (checked.pages, checked.empty_pages, checked.boxes, len(checked.notes)) == (6, 5, {"figure": 4}, 2)
    assert {kind: len(places) for kind, places in checked.faults.items()} == {
        "missing images": 1,
        "boxes of zero or negative size": 1,
        "boxes that leave the page": 1,
        "boxes listed twice": 1,
        "pages listed more than once": 1,
        "images of another size": 1,
        "unreadable files": 2,
    }
