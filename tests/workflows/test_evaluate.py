import json
from html.parser import HTMLParser

import pytest
from PIL import Image
from typer.testing import CliRunner

from ddr.cli.main import app
from ddr.datasets.coco import CocoWriter
from ddr.errors import UserError
from ddr.labels import load_scheme
from ddr.page import ROLES, Box, Page, Region
from ddr.workflows.evaluate import evaluate
from ddr.workflows.report import as_text, write_report

A, B, C = Box(20, 20, 180, 60), Box(20, 66, 180, 120), Box(20, 200, 180, 260)


def page(boxes, name="a.png", score=None, size=(200, 300)):
    return Page(name, *size, [Region(label, box, score) for label, box in boxes])


def write(file, pages, classes, info):
    classes = classes or list(dict.fromkeys(region.label for each in pages for region in each.regions))
    with CocoWriter(file, classes, info) as writer:
        for each in pages:
            writer.add(each)
    return file


@pytest.fixture
def labelled(tmp_path):
    def make(*pages, folder="set", classes=None, **info):
        write(tmp_path / folder / "annotations.json", pages, classes, info)
        (tmp_path / folder / "images").mkdir(exist_ok=True)
        image = Image.new("L", (200, 300), 255)
        image.paste(0, A)
        for each in pages:
            image.save(tmp_path / folder / "images" / each.name)
        return tmp_path / folder

    return make


@pytest.fixture
def detected(tmp_path):
    def make(*pages, classes=ROLES, **info):
        return write(tmp_path / "found.json", pages, classes, {"min_score": 0.05} | info)

    return make


def ap(evaluation):
    return {name: round(row["AP"], 1) for name, row in evaluation.scores.classes.items()}


def test_pages_pair_by_name_and_classes_by_name_whatever_their_ids_and_frames(labelled, detected):
    truth = labelled(page([("table", A)]), page([("figure", C)], "b.png"), page([], "blank.png"))
    found = detected(
        page([("figure", A)], "unlabelled.png", 0.9),
        page([], "blank.png"),
        page([("figure", C.scaled(2, 2))], "elsewhere/b.png", 0.9, (400, 600)),
        page([("table", A)], "a.jpg", 0.9),
    )
    result = evaluate(truth, detections=found)
    assert (ap(result), result.warnings) == ({"table": 100, "figure": 100}, [])


def test_an_uncovered_page_is_an_error_but_no_detections_is_zero(labelled, detected):
    truth = labelled(page([("table", A)]), page([], "b.png"))
    with pytest.raises(UserError, match=r"does not cover 1 labelled pages: b\.png"):
        evaluate(truth, detections=detected(page([])))
    result = evaluate(truth, detections=detected(page([]), page([], "b.png")))
    assert ap(result) == {"table": 0}
    assert "no detections at all" in as_text(result)


def test_pooled_sets_with_like_names_are_told_apart_by_folder_or_refused(labelled, detected):
    sets = [labelled(page([("table", box)]), folder=name) for name, box in (("x", A), ("y", C))]
    found = detected(page([("table", C)], "y/images/a.png", 1), page([("table", A)], "x/images/a.png", 1))
    assert ap(evaluate(sets, detections=found)) == {"table": 100}
    with pytest.raises(UserError, match="share a name"):
        evaluate(sets, detections=detected(page([("table", A)])))


def test_pooling_sets_that_label_different_classes_is_said(labelled, detected):
    sets = [labelled(page([("table", A)]), folder="x"), labelled(page([("figure", A)], "b.png"), folder="y")]
    assert "x: it does not label figure" in as_text(evaluate(sets, detections=detected(page([]), page([], "b.png"))))


def test_a_plain_results_list(labelled, tmp_path):
    truth = labelled(page([("table", A)]), page([("figure", A)], "b.png"))
    (tmp_path / "r.json").write_text(
        json.dumps([{"image_id": 2, "category_id": 2, "bbox": [20, 20, 160, 40], "score": 0.7}])
    )
    result = evaluate(truth, detections=tmp_path / "r.json")
    assert ap(result) == {"table": 0, "figure": 100}
    assert "no score is under 0.70" in as_text(result)


def test_other_spellings_are_matched_and_an_unknown_class_is_named(labelled, detected):
    truth = labelled(page([("Picture", A), ("SECTION_HEADER", B), ("Signature", C)]))
    result = evaluate(truth, detections=detected(page([("figure", A), ("heading", B)], score=0.9)))
    assert ap(result) == {"Picture": 100, "SECTION_HEADER": 100}
    assert ["Picture", "Picture", "figure"] in [line.split() for line in as_text(result).splitlines()]
    assert all(part in result.warnings[0] for part in ("Signature (1 box)", "--map"))
    with pytest.raises(UserError, match="no labelled class can be scored: pawn"):
        evaluate(labelled(page([("pawn", A)])), detections=detected(page([])))


@pytest.mark.parametrize(("name", "label"), [("ddr", "body-text"), ("publaynet", "list")])
def test_a_known_scheme_is_applied_to_the_side_that_is_in_roles(labelled, detected, name, label):
    classes, whole, parts = (
        load_scheme(name).classes,
        [(label, Box.around([A, B]))],
        [("list-item", A), ("reference", B)],
    )
    for truth, truth_classes, found, found_classes in (whole, classes, parts, ROLES), (parts, ROLES, whole, classes):
        file = detected(page(found, score=0.9), classes=found_classes)
        result = evaluate(labelled(page(truth), classes=truth_classes), detections=file)
        assert (ap(result), result.to_json()["scheme"]) == ({label: 100}, name)


def test_schemes_that_cannot_be_reconciled_are_said(labelled, detected):
    found = detected(page([]), classes=load_scheme("ddr").classes)
    publaynet = labelled(page([("text", A)]), classes=load_scheme("publaynet").classes)
    assert "publaynet labels and ddr detections" in as_text(evaluate(publaynet, detections=found))
    assert "--labels" in as_text(evaluate(labelled(page([("table", A)]), scheme="mine"), detections=detected(page([]))))


def test_labels_brings_both_sides_into_a_scheme(labelled, detected):
    truth = labelled(page([("heading", A), ("body-text", B)]))
    found = detected(page([("body-text", Box.around([A, B]))], score=0.9))
    assert ap(evaluate(truth, detections=found)) == {"heading": 0, "body-text": 10}
    assert ap(evaluate(truth, detections=found, labels="ddr")) == {"body-text": 100}


def test_a_sets_own_map_joins_classes_and_ignores_regions(labelled, detected):
    truth = labelled(page([("para", A), ("mail", C)]))
    found = detected(Page("a.png", 200, 300, [Region("abstract", A, 0.6), Region("body-text", C.grown(-9), 0.9)]))
    classes = {"text": {"labelled": ["para"], "detected": ["body-text", "abstract"]}}
    for ignore, expected in (["mail"], 100), ([], 50):
        (truth / "map.json").write_text(json.dumps({"classes": classes, "ignore": ignore}))
        result = evaluate(truth, detections=found)
        assert (ap(result), "nothing maps to mail" in as_text(result)) == ({"text": expected}, not ignore)
    with pytest.raises(UserError, match="one at a time"):
        evaluate([truth, labelled(page([], "b.png"), folder="other")], detections=found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"table": "table"}', "not a class map"),
        ('{"classes": {"table": {"labeled": ["table"]}}}', "did you mean 'labelled'"),
        ('{"classes": {"table": {"detected": "table"}}}', "must be a list"),
    ],
)
def test_a_faulty_map(labelled, detected, tmp_path, text, message):
    (tmp_path / "m.json").write_text(text)
    with pytest.raises(UserError, match=message):
        evaluate(labelled(page([("table", A)])), detections=detected(page([])), class_map=tmp_path / "m.json")


def test_snap_tightens_both_sides(labelled, detected):
    truth, found = labelled(page([("table", A.grown(15))])), detected(page([("table", A.grown(3))], score=0.9))
    assert evaluate(truth, detections=found).scores.classes["table"]["AP80"] == 0
    assert ap(evaluate(truth, detections=found, snap=True)) == {"table": 100}


def test_unsound_boxes_are_scored_and_reported(labelled, detected):
    truth = labelled(page([("table", A), ("table", Box(5, 5, 5, 9)), ("table", C.shifted(500, 0))]))
    result = evaluate(truth, detections=detected(page([("table", A)], score=0.9)))
    assert (result.scores.classes["table"]["boxes"], len(result.warnings)) == (3, 2)


def test_missing_images_stop_a_model_and_are_noted_for_a_file(labelled, detected):
    truth = labelled(page([("table", A)]), page([("table", A)], "b.png"))
    (truth / "images/b.png").unlink()
    with pytest.raises(UserError, match=r"b\.png"):
        evaluate(truth)
    assert "missing: b.png" in as_text(evaluate(truth, detections=detected(page([]), page([], "b.png"))))
    assert evaluate(truth, detections=detected(page([])), skip_missing=True).scores.pages == 1


def test_training_pages_are_refused_unless_allowed(labelled, detected):
    found = detected(page([]), training={"generated": [{"seed": 0, "split": "train"}]})
    assert evaluate(labelled(page([("table", A)]), generated={"seed": 0, "split": "val"}), detections=found)
    seen = labelled(page([("table", A)]), generated={"seed": 0, "split": "train"})
    with pytest.raises(UserError, match="--allow-training-pages"):
        evaluate(seen, detections=found)
    assert "trained on these pages" in as_text(evaluate(seen, detections=found, allow_training_pages=True))


def test_names_stay_text_in_the_report_and_the_terminal(labelled, detected, tmp_path):
    name = '"><script>alert(1)</script>\x1b[2J'
    truth = labelled(page([(name, A), ("table", B)], "a&b'.png"))
    result = evaluate(
        truth, detections=detected(page([(name, B), (name, C)], "a&b'.png", 0.9), classes=[name, "table"])
    )
    write_report(result, tmp_path / "r.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        texts.append,
    )
    parser.feed((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert name in texts
    assert "script" not in dict(tags)
    assert dict(tags)["image"]["href"].startswith("data:image/jpeg")
    assert sorted(attributes["class"] for tag, attributes in tags if tag == "g") == ["alarm", "miss", "wrong"]
    assert "\x1b" not in as_text(result)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_eval_command(labelled, detected, tmp_path):
    truth, found = labelled(page([("table", A)])), detected(page([("table", A.grown(-4))], score=0.9), min_score=0.5)
    result = run("eval", truth, "--detections", found, "--iou", 0.75, "--json", tmp_path / "s.json")
    head, _, mean = result.stdout.splitlines()[:3]
    assert "AP75" in head
    assert "cut at score 0.5" in mean
    figures = json.loads((tmp_path / "s.json").read_text())
    assert [figures["classes"]["table"][key] for key in ("AP", "AP80", "AP_at_iou")] == pytest.approx([60, 0, 100])
    for mistake in ["--json", found], ["--report", truth / "annotations.json"], ["--iou", 80], ["--model", truth]:
        assert isinstance(run("eval", truth, "--detections", found, *mistake).exception, UserError)


def test_the_check_command_exits_with_one_on_faults(labelled):
    truth = labelled(page([("table", A)]))
    sound = run("check", truth)
    assert (sound.exit_code, sound.stdout.splitlines()[1].split()) == (0, ["table", "1"])
    (truth / "images/a.png").unlink()
    faulty = run("check", truth)
    assert (faulty.exit_code, "a.png" in faulty.stdout) == (1, True)
