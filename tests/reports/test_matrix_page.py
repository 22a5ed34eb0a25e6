"""The page of `matrix`, in real browsers."""

import pytest
from browser import DESKTOP, PHONE
from help_desk import Desk

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_a_cell_opens_its_diff_and_the_page_ends_with_the_move(project, server, open_page, size):
    Desk(project, server).hour = lambda prompt, body: HOSTILE if body["model"] == "wrong" else 9
    page = open_page("matrix", "--model", "wrong", "--model", "wordy", size=size)
    assert page.text("h1").startswith("openai:wordy is closest")
    assert len(page.texts("#cells tbody button")) == 8
    assert page.texts("#plot svg")
    assert "snapgold check --model wordy" in page.text("#move")
    page.assert_fits()
    page.click('[aria-label="s/hours on openai:wrong: fact"]')
    assert HOSTILE in "".join(page.texts("#opened"))
    assert not page.texts("#opened img")
