"""The stops of a setting's slider."""

import pytest

from tdtui.learning.notches import next_notch, notches_of, share_of
from tests.helpers import setup_of


@pytest.mark.parametrize("key", ["alpha", "gamma", "epsilon", "lambda"])
def test_a_slider_goes_through_every_notch_from_end_to_end(key):
    world = setup_of().world
    notches = notches_of(world, key)
    learners = [setup_of(world, algo="q-lambda", **{key: each}).learners[0] for each in notches]
    assert [next_notch(world, each, key, 1) for each in learners] == [*notches[1:], None]
    assert [next_notch(world, each, key, -1) for each in learners] == [None, *notches[:-1]]
    shares = [share_of(each, key) for each in learners]
    assert shares == pytest.approx([n / (len(notches) - 1) for n in range(len(notches))])


def test_a_typed_value_stands_between_two_notches():
    setup = setup_of(alpha=0.55)
    up, down = (next_notch(setup.world, setup.learners[0], "alpha", by) for by in (1, -1))
    assert (down, up) == ("0.5", "0.6")
