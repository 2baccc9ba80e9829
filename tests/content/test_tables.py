from random import Random

import pytest

from ddr.content.maths import Notation
from ddr.content.tablekinds import KINDS
from ddr.content.tables import compose_table


def tables(kind):
    for seed in range(40):
        rng = Random(seed)
        yield compose_table(rng, Notation(rng), kind, rng.randint(12, 160), rng.randint(2, 30))


@pytest.mark.parametrize("kind", KINDS)
def test_rows_match_the_columns(kind):
    for table in tables(kind):
        assert len(table.columns) >= 2 and any(row.kind == "body" for row in table.rows)
        for row in table.rows:
            edges = [0, *(edge for spanner in row.spanners for edge in spanner[:2]), len(table.columns)]
            assert edges == sorted(edges)
            assert len(row.cells) == (0 if row.spanners else len(table.columns))


def test_every_structure_occurs():
    every = [table for kind in KINDS for table in tables(kind)]
    assert {row.kind for table in every for row in table.rows} == {"spanners", "head", "body", "section", "total"}
    assert any(table.rotated_head for table in every) and any(table.row_spans for table in every)
    assert any(table.rows[0].kind == "body" for table in every)
    assert max(len(table.columns) for table in every) > 15
