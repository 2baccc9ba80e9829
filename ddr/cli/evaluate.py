import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ddr.cli.options import DeviceOption, PasswordOption
from ddr.errors import UserError
from ddr.files import claimed, write_whole


def evaluate(
    sets: Annotated[list[Path], typer.Argument(metavar="SET", help="COCO, YOLO, VOC or pdffigures sets, pooled.")],
    model: Annotated[Path | None, Option(help="A model folder or ONNX file. By default the shipped model.")] = None,
    detections: Annotated[Path | None, Option(help="A COCO file or results list to score instead.")] = None,
    class_map: Annotated[Path | None, Option("--map", help="A class map. By default the set's map.json.")] = None,
    labels: Annotated[str | None, Option(metavar="SCHEME", help="Bring both sides into this scheme first.")] = None,
    snap: Annotated[bool, Option("--snap", help="Tighten labels and detections to the ink.")] = False,
    iou: Annotated[float, Option(help="The overlap for precision, recall, F1 and one more AP column.")] = 0.8,
    json_file: Annotated[Path | None, Option("--json", help="Also write the figures here.")] = None,
    report: Annotated[Path | None, Option(help="Also write an HTML page with curves and the worst pages.")] = None,
    resamples: Annotated[int, Option(min=0, help="Bootstrap size for the 95% intervals; 0 for none.")] = 500,
    allow_training_pages: Annotated[
        bool, Option("--allow-training-pages", help="Score on generated pages that the model trained on.")
    ] = False,
    skip_missing: Annotated[bool, Option("--skip-missing", help="Leave out pages whose image is missing.")] = False,
    password: PasswordOption = None,
    threads: Annotated[int | None, Option(min=1, help="Cores for the model. By default all.")] = None,
    device: DeviceOption = None,
) -> None:
    """Score a model, or its detections, on labelled pages."""
    from ddr.datasets.read import find_labels
    from ddr.workflows.evaluate import evaluate as evaluate_sets
    from ddr.workflows.evaluate import own_map_file
    from ddr.workflows.report import as_text, write_report

    inputs = [*map(find_labels, sets), *map(own_map_file, sets), detections, class_map, model, Path(labels or ".")]
    inputs += [model / "model.json", model / "model.safetensors"] if model else []
    _check_output("--json", json_file, inputs)
    _check_output("--report", report, [*inputs, json_file])
    with ExitStack() as stack:
        for path in filter(None, (json_file, report)):
            stack.enter_context(claimed(path))
        evaluation = evaluate_sets(
            sets,
            model=model,
            detections=detections,
            class_map=class_map,
            labels=labels,
            snap=snap,
            iou=iou,
            resamples=resamples,
            allow_training_pages=allow_training_pages,
            skip_missing=skip_missing,
            password=password,
            threads=threads,
            device=device,
            show_progress=True,
        )
        print(as_text(evaluation))
        if json_file:
            write_whole(json_file, json.dumps(evaluation.to_json(), indent=1) + "\n")
        if report:
            write_report(evaluation, report)


def _check_output(flag: str, path: Path | None, others: list[Path | None]) -> None:
    from ddr.datasets.coco import holds_labels

    if path is None:
        return
    if path.resolve() in [other.resolve() for other in others if other]:
        raise UserError(f"{flag} {path} would overwrite another file that this command uses; choose a new name")
    if holds_labels(path):
        raise UserError(f"{flag} {path} would overwrite labels; choose a new name")
