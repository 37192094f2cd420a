"""Compiling kernels, and running them on threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, cast

import joblib
import numba
from threadpoolctl import ThreadpoolController

# No kernel allocates, so reference counting, which would cost as much as a small map's search,
# is left out.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls, keeping the result on disk where that is possible."""
    try:
        return cast("F", numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No cache folder is writable.
        return cast("F", numba.njit(**_OPTIONS)(function))


def part[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels call."""
    return cast("F", numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@cache
def _cpus() -> int:
    return int(joblib.cpu_count())


def each[T, R](work: Callable[[T], R], items: Sequence[T], *, threads: bool = True) -> list[R]:
    """Do independent pieces of work on the available CPUs, and give their results in order."""
    # joblib's workers set this variable, so a parallel search does not oversubscribe.
    n_threads = min(len(items), _cpus(), int(os.environ.get("NUMBA_NUM_THREADS", len(items))))
    if n_threads <= 1 or not threads:
        return [work(item) for item in items]
    waiting, results = deque(enumerate(items)), dict[int, R]()
    failures: dict[int, BaseException] = {}

    def serve() -> None:
        with suppress(IndexError):
            while not failures:
                place, item = waiting.popleft()
                try:
                    results[place] = work(item)
                except BaseException as failure:
                    failures[place] = failure

    # Threads for each call leave none behind, and none to be lost in a fork. The caller takes
    # part, since a pool and its futures would cost as much as a small table's whole search.
    others = [threading.Thread(target=serve) for _ in range(n_threads - 1)]
    try:
        for thread in others:
            thread.start()
        serve()
    finally:
        waiting.clear()
        for thread in filter(threading.Thread.is_alive, others):
            thread.join()
    if failures:
        raise failures[min(failures)]
    return [results[place] for place in range(len(items))]


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


# The limit is the whole process's, so the first user sets it and the last one lifts it.
_blas_lock, _blas_users, _blas_limit = threading.Lock(), set[object](), ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, since its sums differ in the last bit with the thread count."""
    user = object()
    try:
        with _blas_lock:
            if not _blas_users:
                _blas_limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            _blas_users.add(user)
        yield
    finally:
        with _blas_lock:
            _blas_users.discard(user)
            if not _blas_users:
                _blas_limit.close()
