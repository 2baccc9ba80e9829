import pytest

from ddr.detector.plan import Budget, make_plan
from ddr.detector.recipe import Recipe, load_recipe
from ddr.errors import UserError


def budget(recipe, **arguments):
    unset = dict.fromkeys(("pages", "minutes", "labels", "scan", "from_model")) | {"data": [], "styles": [], "seed": 0}
    return make_plan(recipe, **unset | arguments).budget


def test_a_pass_is_over_the_sets_and_the_distinct_generated_pages(blocks):
    paper = load_recipe("paper")
    assert budget(paper) == Budget(12 * 15_000, None)
    assert budget(paper, data=[blocks]) == Budget(12 * 60, None)
    assert budget(paper, data=[blocks], styles=["acl"]) == Budget(12 * 15_060, None)


def test_the_callers_budget_goes_before_the_recipes():
    assert budget(Recipe(pages=7)) == Budget(7, None)
    assert budget(Recipe(pages=7), minutes=2) == Budget(None, 2)


def test_passes_over_endless_pages_are_refused():
    with pytest.raises(UserError, match="distinct_pages"):
        budget(Recipe(passes=2))
