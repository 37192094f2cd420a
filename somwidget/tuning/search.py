"""A sweep under way: its maps are trained through joblib, behind a thread of its own."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from numbers import Integral
from typing import Any

import joblib
import pandas as pd

from somwidget import checks
from somwidget.data.screening import suitable
from somwidget.estimators.som import SOM
from somwidget.kernels.runtime import one_blas_thread
from somwidget.scene.subject import Subject
from somwidget.tuning import tables
from somwidget.tuning.grid import settings
from somwidget.tuning.ranking import Suggestion, leagues
from somwidget.tuning.trials import Halt, Outcome, Split, Trial, attempt


class Search:
    """Every setting with every seed. Making one starts it; `Sweep` describes the rest."""

    def __init__(
        self,
        subject: Subject,
        parameters: Mapping[str, Any],
        seeds: int | Iterable[int],
        split: Split,
        color: Any,
        n_jobs: int | None,
    ) -> None:
        self.subject, self.split, self.color = subject, split, deepcopy(color)
        shown = subject.name_of(color, "color")
        self.settings, self.seeds = settings(parameters), _seeds(seeds)
        unnamed = any(setting.parameters.get("columns") is None for setting in self.settings)
        self._columns = suitable(subject.table, {shown}) if unnamed else None
        self._trials: dict[int, Trial] = {}
        self._listeners: list[Callable[[], object]] = []
        self._lock, self._halt, self._over = threading.Lock(), Halt(), threading.Event()
        # joblib keeps its configuration by thread, so this is made on the caller's.
        self._parallel = self._workers(n_jobs)
        self._thread = threading.Thread(target=self._work, name="somwidget sweep", daemon=True)
        self._thread.start()

    @property
    def n_maps(self) -> int:
        """The number of maps asked for."""
        return len(self.settings) * len(self.seeds)

    @property
    def trials(self) -> list[Trial]:
        """The maps that have finished or failed so far. Reading this does not wait."""
        with self._lock:
            return [self._trials[number] for number in sorted(self._trials)]

    @property
    def running(self) -> bool:
        """Whether more maps are to come."""
        return not self._over.is_set()

    @property
    def results(self) -> pd.DataFrame:
        """A row for each map. Reading it waits for the end, unless the sweep was stopped."""
        self.wait()
        return tables.by_map(self.trials, list(self.settings[0].choices))

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each setting, with means and spreads over the seeds. It waits too."""
        self.wait()
        return tables.by_setting(self.trials, list(self.settings[0].choices))

    @property
    def suggestions(self) -> list[Suggestion]:
        """The setting to use in each ``space`` of the results. It waits too."""
        self.wait()
        return [league.suggestion for league in leagues(self.trials)]

    @property
    def suggestion(self) -> Suggestion:
        """The setting to use, and why: under the first scaling and metric, if there are several."""
        for suggestion in self.suggestions:
            return suggestion
        why = [f"All failed; the first with {trial.outcome.failure}" for trial in self.trials]
        why.append("The sweep was stopped before one had finished.")
        raise ValueError(f"There is no map to suggest. {why[0]}")

    def wait(self) -> None:
        """Wait for the end. Ctrl-C stops the sweep, which keeps what has finished."""
        self._wait_for(None)

    def _wait_for(self, number: int | None) -> None:
        try:
            # On Windows, a wait with no timeout does not hear Ctrl-C.
            while number not in self._trials and not self._over.wait(0.05):
                pass
        except KeyboardInterrupt:
            self.stop()
            raise

    def stop(self) -> None:
        """Give up the maps that have not finished, and keep the rest."""
        with self._lock:
            self._halt.set()
        self._end()

    def close(self) -> None:
        """Stop, and end the thread. The results can still be read."""
        self.stop()
        self._thread.join()

    def subscribe(self, callback: Callable[[], object]) -> None:
        """Call back, from any thread, after each map and at the end."""
        self._listeners.append(callback)

    def __getitem__(self, rows: Any) -> Any:
        """Give the `Trial` of a row of the results or of its label, or a list for several."""
        if isinstance(rows, pd.DataFrame):
            if rows.index.name != "trial":
                raise ValueError("These rows are not indexed by trial. Take them from results.")
            rows = rows.index
        elif isinstance(rows, pd.Series):
            if "seed" not in rows.index:
                raise ValueError("This is not a row of the results. Take one with results.loc.")
            rows = rows.name
        if isinstance(rows, Iterable) and not isinstance(rows, str):
            return [self[row] for row in rows]
        number = checks.integer("A row of a sweep", rows)
        if number >= self.n_maps:
            raise IndexError(f"There is no row {number}: the rows are 0 to {self.n_maps - 1}.")
        self._wait_for(number)
        if number not in self._trials:
            raise ValueError(f"Row {number} had not finished when the sweep was stopped.")
        return self._trials[number]

    def __iter__(self) -> Iterator[Trial]:
        self.wait()
        return iter(self.trials)

    def _workers(self, n_jobs: int | None) -> Any:
        backend, _ = joblib.parallel.get_active_backend(prefer="threads")
        if n_jobs is None:
            _, n_jobs = joblib.parallel.get_active_backend()
        if n_jobs is None:
            # The user's metric holds the GIL, and need not be safe on threads.
            own = any(callable(setting.parameters.get("metric")) for setting in self.settings)
            n_jobs = 1 if own and getattr(backend, "uses_threads", False) else -1
        if not isinstance(n_jobs, Integral) or not n_jobs:
            raise ValueError(f"n_jobs must be a number of workers, or -1 for all; got {n_jobs!r}.")
        return_as = "generator_unordered" if backend.supports_return_generator else "list"
        return joblib.Parallel(n_jobs, return_as=return_as, prefer="threads", batch_size=1)

    def _tasks(self) -> Iterator[Any]:
        # Seed by seed, so that a stopped sweep has seen as many settings as it could.
        for (place, seed), setting in itertools.product(enumerate(self.seeds), self.settings):
            if self._halt.is_set():
                return
            som = SOM(**setting.parameters, random_state=seed)
            som.columns = self._columns if som.columns is None else som.columns
            number = setting.number * len(self.seeds) + place
            yield joblib.delayed(attempt)(number, som, self.subject.table, self.split, self._halt)

    def _outcomes(self) -> Iterator[tuple[int, Outcome | None]]:
        tasks = self._tasks()
        if self._parallel.return_generator:
            yield from self._parallel(tasks)
            return
        # This back end answers only when all is done, so it gets a round of maps at a time.
        with self._parallel as parallel:
            while batch := list(itertools.islice(tasks, joblib.effective_n_jobs(parallel.n_jobs))):
                yield from parallel(batch)

    def _work(self) -> None:
        try:
            # The limit is the whole process's: one thread would lift it under another's feet.
            with one_blas_thread():
                for number, outcome in self._outcomes():
                    if outcome is not None:
                        self._keep(number, outcome)
        except Exception as error:  # The back end itself broke, as when a worker is killed.
            for number in range(self.n_maps):
                self._keep(number, Outcome.failed(error))
        finally:
            self._end()

    def _keep(self, number: int, outcome: Outcome) -> None:
        place, seed = divmod(number, len(self.seeds))
        about = self.subject, self.split, self.color
        trial = Trial(number, self.settings[place], self.seeds[seed], outcome, *about)
        with self._lock:
            if not self._halt.is_set():
                self._trials.setdefault(number, trial)
        self._tell()

    def _end(self) -> None:
        self._over.set()
        self._tell()

    def _tell(self) -> None:
        for listener in list(self._listeners):
            listener()


def _seeds(given: int | Iterable[int]) -> list[int]:
    if not isinstance(given, Iterable):
        return list(range(checks.integer("seeds", given, 1)))
    seeds = [checks.integer("Each of seeds", seed) for seed in given]
    if not seeds or len(set(seeds)) < len(seeds):
        raise ValueError(f"seeds must be a count, or a list of different seeds; got {seeds}.")
    return seeds
