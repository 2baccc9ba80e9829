import json

import pytest

from ddr.detector.privacy import shareable
from ddr.detector.store import CARD, WEIGHTS, read_card
from ddr.errors import UserError


def test_a_card_names_no_folder_and_still_tells_files_apart(brief, tmp_path):
    one, other = (brief(name) / WEIGHTS for name in ("one", "other"))
    model = brief(settings={"weights": str(one)})
    tuned = brief("tuned", from_model=model)
    assert all(tmp_path.name not in (folder / CARD).read_text() for folder in (model, tuned))
    with pytest.raises(UserError, match="other settings"):
        brief(settings={"weights": str(other)})

    card = read_card(model)
    card["training"]["recipe"]["weights"] = str(one)  # as the first release wrote it
    (model / CARD).write_text(json.dumps(card))
    assert brief(settings={"weights": str(one)}) == model


def test_passwords_and_folders_are_taken_from_earlier_models_too():
    recipe = {"weights": "https://me:p@ss@example.org/w?token=1", "backbone_weights": "hf://timm/resnet50"}
    earlier = shareable({"from": {"recipe": recipe, "styles": ["acl", "own/a.toml", "/home/me/b.toml"]}})["from"]
    assert earlier["recipe"] == recipe | {"weights": "https://example.org/w"}
    assert [style.split()[0] for style in earlier["styles"]] == ["acl", "own/a.toml", "b.toml"]
