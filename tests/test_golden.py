import pytest

from tdtui.render.lower_panels import LOWER_PANELS
from tests.golden import FOLDER, FRAMES, frame


@pytest.mark.parametrize("name", FRAMES)
def test_a_panel_looks_as_it_did(name):
    assert frame(name) == (FOLDER / f"{name}.txt").read_text("utf-8")


def test_every_lower_panel_has_a_frame():
    assert LOWER_PANELS.keys() <= FRAMES.keys()
