import pytest

import somwidget as sw


@pytest.fixture
def explore():
    """Open paused explorers, and at the end check that none failed unseen."""
    opened = []

    def open_one(data=None, **options):
        data = sw.datasets.penguins() if data is None else data
        opened.append(sw.explore(data, **{"play": False} | options))
        return opened[-1]

    yield open_one
    for ex in opened:
        if not ex.player.closed:
            ex.refresh()
        ex.close()
    assert [ex.failure for ex in opened if ex.failure] == []
