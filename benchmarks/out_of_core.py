"""Train live in JupyterLab on a Parquet data set that is larger than the workers' memory.

python -m benchmarks.out_of_core
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from tests.browser.lab import chromium, running_lab

N_COLUMNS, ROWS_OF_A_FILE, MB = 32, 100_000, 1e6

START = """import dask.dataframe as dd
from distributed import Client
import somwidget as sw

client = Client(n_workers=2, threads_per_worker=1, memory_limit={limit}, host="127.0.0.1",
                dashboard_address=None, scheduler_kwargs={{"dashboard_address": "127.0.0.1:0"}})"""
EXPLORE = """X = dd.read_parquet({folder})
ex = sw.explore(X, color="group", shape=(16, 20), epochs={epochs})
ex"""


def write_data(folder, n_rows):
    generator = np.random.default_rng(0)
    centers = generator.normal(size=(6, N_COLUMNS)).astype(np.float32) * 2
    for number in range(n_rows // ROWS_OF_A_FILE):
        groups = generator.integers(len(centers), size=ROWS_OF_A_FILE)
        values = centers[groups] + generator.standard_normal((len(groups), N_COLUMNS), np.float32)
        part = pd.DataFrame(values).add_prefix("x")
        part["group"] = pd.Categorical.from_codes(groups, list("ABCDEF"))
        part.to_parquet(folder / f"{number:05}.parquet", use_dictionary=["group"])
    return sum(file.stat().st_size for file in folder.iterdir())


def watch(notebook, code, epochs, screenshot):
    """Wait for each epoch to be painted; give the times, and each process's peak memory."""
    pids = notebook.ask(
        "[__import__('os').getpid(), *client.run(__import__('os').getpid).values()]"
    )
    processes, peaks, painted = [psutil.Process(pid) for pid in pids], np.zeros(len(pids)), {}
    started = time.monotonic()
    notebook.add_cell(code)
    while epochs not in painted:
        # A worker that was restarted for its memory raises here.
        peaks = np.maximum(peaks, [process.memory_info().rss for process in processes])
        step = notebook.page.evaluate("document.querySelector('.som-wall')?.dataset.step")
        if step is not None and int(step) not in painted:
            painted[int(step)] = time.monotonic() - started
            if screenshot and int(step) == epochs - 1:
                notebook.page.screenshot(path=screenshot)
        if failure := notebook.page.locator(
            ".som-failure:visible, .jp-RenderedText .ansi-red-fg"
        ).all():
            raise RuntimeError(failure[0].inner_text())
        notebook.page.wait_for_timeout(100)
    return painted, peaks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=16_000_000)
    parser.add_argument("--limit", type=int, default=800, help="each worker's memory, in MB")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--screenshot", help="where to put a picture of the run in progress")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        (folder := Path(scratch, "data")).mkdir()
        size = write_data(folder, options.rows)
        start = START.format(limit=int(options.limit * MB))
        code = EXPLORE.format(folder=json.dumps(str(folder)), epochs=options.epochs)
        with running_lab(scratch, browser) as lab, lab.notebook(start, size=(1366, 1200)) as book:
            book.run_all()
            book.until("'client' in globals()")
            painted, peaks = watch(book, code, options.epochs, options.screenshot)
            book.run("ex.close(); client.shutdown()")
    first, last = min(painted), options.epochs
    print(f"{options.rows:,} rows × {N_COLUMNS} columns: {size / MB:,.0f} MB of Parquet")
    print(f"First picture after {painted[first]:.0f} s; epochs painted: {list(painted)}")
    print(f"An epoch: {(painted[last] - painted[first]) / (last - first):.1f} s")
    print(f"Peak memory of the kernel: {peaks[0] / MB:.0f} MB")
    print(f"Of the workers: {peaks[1] / MB:.0f} and {peaks[2] / MB:.0f} of {options.limit} MB each")


if __name__ == "__main__":
    main()
