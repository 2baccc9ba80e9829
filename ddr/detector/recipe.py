"""Training recipes: TOML files that give the model's shape and how it learns."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ddr.files import data_folder, find_toml
from ddr.schema import Table, read_checked

Side = Annotated[int, Field(ge=256, le=4096, multiple_of=32)]
Width = Annotated[int, Field(ge=16, le=2048, multiple_of=16)]
AttendedWidth = Annotated[Width, Field(multiple_of=32)]
Count = Annotated[int, Field(ge=1)]
Depth = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Anchors = Annotated[tuple[tuple[Count, Count], ...], Field(min_length=1)]
Engine = Literal["compact", "torchvision", "detectron2"]

HUB = "hf://"
WEIGHT_KEYS = ("weights", "backbone_weights")
RESNET_DEFAULTS = {"learning_rate": 2e-4, "fine_tuning_rate": 1e-4}
"""AdamW, which trains a ResNet, needs lower rates than Muon."""


class Architecture(Table):
    engine: ClassVar[Engine] = "compact"

    canvas: tuple[Side, Side] = Field(default=(576, 768), description="Width and height, in pixels, of an upright page")
    widths: tuple[Width, Width, Width, AttendedWidth] = Field(
        default=(32, 64, 128, 192), description="Channels at strides 4 to 32"
    )
    depths: tuple[Depth, Depth, Depth] = Field(default=(1, 3, 2), description="Residual blocks at strides 8, 16 and 32")
    attention_layers: Depth = Field(default=2, description="Self-attention layers at stride 32")
    head_width: Width = Field(default=256, description="Features that describe one proposal")
    edge_width: Width = Field(default=64, description="Features at each step across an edge")
    proposals: Count = Field(default=120, description="The most regions that one page can yield")


class ResNet(Table):
    """A Faster R-CNN on a ResNet with a feature pyramid."""

    engine: ClassVar[Engine] = "torchvision"

    canvas: tuple[Side, Side] = (800, 1056)
    depth: Literal[18, 34, 50, 101] = 50
    pyramid_width: Width = 256
    head_width: Width = 1024
    proposals: Annotated[int, Field(ge=16, le=2000)] = Field(default=500, description="Twice as many in training")
    samples: Annotated[int, Field(ge=16)] = Field(default=256, description="Proposals a page that teach the head")
    anchors: tuple[Anchors, Anchors, Anchors, Anchors, Anchors] = Field(
        default=(  # sorted to strides by height, not by area: a line of text is wide, but needs the finest grid
            ((12, 10), (36, 10), (80, 11), (160, 11), (310, 11), (560, 12)),
            ((40, 24), (110, 24), (210, 24), (320, 24), (560, 24), (320, 42)),
            ((90, 60), (200, 52), (560, 44), (320, 72), (560, 80), (200, 110)),
            ((120, 220), (320, 125), (560, 140), (320, 210), (560, 240), (220, 320)),
            ((320, 360), (320, 620), (560, 400), (640, 600), (620, 860), (860, 560)),
        ),
        description="Widths and heights in pixels, at strides 4 to 64",
    )

    @model_validator(mode="after")
    def _levels_match(self) -> Self:
        if len({len(level) for level in self.anchors}) > 1:
            raise ValueError("anchors needs the same number of sizes at each stride")
        return self


class Detectron2ResNet(ResNet):
    engine: ClassVar[Engine] = "detectron2"


Shape = Architecture | ResNet
SHAPES: dict[str, type[Shape]] = {shape.engine: shape for shape in (Architecture, ResNet, Detectron2ResNet)}


class Recipe(Table):
    engine: Engine = "compact"
    model: Shape = Architecture()
    weights: str | None = Field(default=None, description="A trained model's safetensors file, to start from")
    backbone_weights: str | None = Field(default=None, description="A ResNet's ImageNet weights; empty for none")
    minutes: Positive = Field(default=15, description="The budget, unless the caller, `pages` or `passes` gives one")
    pages: Count | None = Field(default=None, description="The budget in pages seen, repeats included")
    passes: Positive | None = Field(default=None, description="The budget in passes over all distinct pages")
    distinct_pages: Count | None = Field(default=None, description="Generate only this many pages, over and over")
    batch: Annotated[int, Field(ge=2, multiple_of=2)] = Field(default=4, description="Pages a step and process")
    learning_rate: Positive = Field(default=5e-3, description="The peak rate")
    fine_tuning_rate: Positive = Field(default=1e-3, description="The peak rate when starting from a trained model")
    weight_decay: Annotated[float, Field(ge=0)] = 0.05
    warm_up: Share = Field(default=0.02, description="Share of the budget over which the rate rises")
    cool_down: Share = Field(default=0.6, description="Last share of the budget, over which the rate falls")
    frozen_norm: Share = Field(default=0.2, description="Last share of the budget, with batch statistics fixed")
    averaging: Annotated[float, Field(ge=0, lt=1)] = Field(
        default=0.995, description="Decay of the weights' moving average"
    )
    repeats: Count = Field(default=1, description="Times that a generated page with no rare class is shown")
    scan: Share = Field(default=0.1, description="Share of generated documents that look scanned")
    synthetic_share: Share = Field(default=0.5, description="Share of generated pages when they are mixed with sets")
    validation_pages: Depth = 48
    checkpoint_minutes: Positive = 1
    validation_minutes: Positive = 5

    @model_validator(mode="before")
    @classmethod
    def _with_engine_defaults(cls, keys: dict[str, Any]) -> dict[str, Any]:
        return {"model": {}} | ({} if keys.get("engine", "compact") == "compact" else RESNET_DEFAULTS) | keys

    @field_validator("model", mode="wrap")
    @classmethod
    def _of_engine(cls, keys: object, _: object, info: ValidationInfo) -> object:
        engine = info.data.get("engine")  # absent if it was misspelt, which is then the only mistake to tell
        return SHAPES[engine].model_validate(keys) if engine else keys

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.warm_up + self.cool_down > 1:
            raise ValueError("warm_up and cool_down add up to more than 1")
        if len(budgets := sorted({"minutes", "pages", "passes"} & self.model_fields_set)) > 1:
            raise ValueError(f"{' and '.join(budgets)} each set the budget; keep one")
        if self.backbone_weights and self.engine == "compact":
            raise ValueError("the compact engine has no ResNet to take backbone_weights")
        return self

    def backbone_source(self) -> str | None:
        if self.backbone_weights is None and isinstance(self.model, ResNet):
            return f"{HUB}timm/resnet{self.model.depth}.a1_in1k"
        return self.backbone_weights or None


def is_url(source: str) -> bool:
    return source.startswith(("https://", "http://", HUB))


def load_recipe(name: str | Path) -> Recipe:
    """Reads a built-in recipe or a file. A relative path to weights is taken from the recipe's folder."""
    path = find_toml(name, data_folder("recipes"), "recipe")
    recipe = read_checked(path, Recipe, "docs/training.md")
    sources = {key: getattr(recipe, key) for key in WEIGHT_KEYS}
    files = {key: Path(source).expanduser() for key, source in sources.items() if source and not is_url(source)}
    return recipe.model_copy(update={key: str(path.parent / file) for key, file in files.items()})
