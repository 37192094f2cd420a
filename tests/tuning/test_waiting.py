import threading

import somwidget as sw


def test_reading_one_row_waits_for_that_map_alone():
    first, second = threading.Event(), threading.Event()
    decays = [lambda share, gate=gate: gate.wait(60) and share for gate in (first, second)]
    found = sw.sweep(sw.datasets.iris(), radius_decay=decays, seeds=1, n_jobs=1, wait=False)
    threading.Timer(0.1, first.set).start()
    assert found[0].outcome.failure is None
    assert found.running
    second.set()
    found.close()
