import threading
from contextlib import ExitStack

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from somwidget.kernels.runtime import each, one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_users_keep_the_limit_and_the_last_lifts_it():
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), ExitStack(), ExitStack()
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        assert blas_threads() == {1}
        second.close()
        assert blas_threads() == before


def test_results_come_in_order():
    assert each(lambda number: number**2, range(200)) == [number**2 for number in range(200)]


@pytest.mark.parametrize("error", [IndexError, KeyboardInterrupt])
def test_the_first_failure_is_raised_and_leaves_no_thread(error):
    def work(number):
        if number >= 5:
            raise error(number)

    before = set(threading.enumerate())
    with pytest.raises(error, match=r"^5$"):
        each(work, range(200))
    assert set(threading.enumerate()) <= before
