"""`ddr train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ddr.cli.options import DeviceOption


def train(
    out: Annotated[Path, Argument(metavar="OUT", help="Folder for the model. Run again to resume.")],
    recipe: Annotated[
        str, Option(metavar="NAME|FILE", help="quick (15 minutes), small, standard, paper, detectron2, or a TOML file.")
    ] = "quick",
    data: Annotated[list[Path] | None, Option(metavar="SET", help="A labelled set to learn from. Repeatable.")] = None,
    style: Annotated[
        list[str] | None,
        Option(metavar="NAME|FILE", help="Generate pages of this style while training. Without --data: random."),
    ] = None,
    labels: Annotated[
        str | None, Option(metavar="SCHEME", help="The label scheme. By default the sets' own classes, or full.")
    ] = None,
    seed: Annotated[int, Option(help="Decides the starting weights, the pages and their order.")] = 0,
    pages: Annotated[int | None, Option(help="Stop after seeing this many pages, repeats included.")] = None,
    minutes: Annotated[float | None, Option(help="Stop after this long. By default the recipe decides.")] = None,
    from_model: Annotated[
        Path | None, Option("--from", metavar="MODEL", help="Fine-tune this model folder, or `shipped`.")
    ] = None,
    val: Annotated[Path | None, Option(metavar="SET", help="Validate on this set, not on generated pages.")] = None,
    scan: Annotated[
        float | None, Option(help="The share of generated documents that look scanned. By default the recipe's.")
    ] = None,
    device: DeviceOption = None,
    threads: Annotated[int | None, Option(help="Cores for each process. By default all, shared out.")] = None,
) -> None:
    """Train a detector on generated pages, labelled sets, or both."""
    from ddr.detector import store, team, training

    training.train(
        out,
        recipe=recipe,
        data=data or (),
        styles=style or (),
        labels=labels,
        seed=seed,
        pages=pages,
        minutes=minutes,
        from_model=from_model,
        val=val,
        scan=scan,
        device=device,
        threads=threads,
        show_progress=True,
    )
    if not team.is_leader():
        return
    record = store.read_card(out)["training"]
    print(f"Trained on {record['pages_seen']:,} pages in {record['seconds'] / 60:.1f} minutes. The model is in {out}")
    if scores := record["validation"]:
        print(f"Validation: AP50:95 {scores['AP']:.1f}, AP50 {scores['AP50']:.1f}, AP80 {scores['AP80']:.1f}")
