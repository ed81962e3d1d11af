import time

import pytest

from fairnb.grading import children

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.mark.parametrize("fork", {False, children.CAN_FORK})
def test_items_and_errors_come_back(fork):
    items = children.run(map, int, ["1", "x"], fork=fork)
    assert next(items) == 1
    with pytest.raises(children.StoppedError, match="raised ValueError"):
        next(items)


@pytest.mark.skipif(not children.CAN_FORK, reason="needs a local function")
def test_a_process_that_swells_is_stopped(monkeypatch):
    def swell():
        yield "ready"
        held = []
        for _ in range(100):
            held.append(b"x" * 2**20)
            time.sleep(0.05)

    monkeypatch.setattr(children, "MAX_GROWTH_GB", 0.005)
    with pytest.raises(children.StoppedError, match="of memory"):
        list(children.run(swell, fork=True, seconds=30))
