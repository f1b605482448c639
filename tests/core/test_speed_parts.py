import ast
import threading

import pytest
from footage import ROOT

from viewshift.core.runtime.threads import MAX_THREADS, in_threads


def test_threads_keep_the_order_and_stay_just_ahead():
    begun, threads = [], set()

    def work(item):
        begun.append(item)
        threads.add(threading.get_ident())
        return -item

    for item, result in enumerate(in_threads(work, range(100))):
        assert result == -item and len(begun) <= item + 1 + MAX_THREADS
    assert len(begun) == 100 and threading.get_ident() not in threads


def test_a_threads_error_reaches_the_caller_after_the_results_before_it():
    results = in_threads(lambda item: 1 / item, [2, 0, 1])
    assert next(results) == 0.5
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_numba_compiles_nothing_twice():
    files = [
        file for top in ("viewshift", "pipeline", "model") for file in (ROOT / top).rglob("*.py")
    ]
    decorators = [
        ast.unparse(decorator)
        for file in files
        if "numba" in (text := file.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(text))
        for decorator in getattr(node, "decorator_list", ())
    ]
    compiled = [text for text in decorators if "njit" in text]
    assert compiled and all("cache=True" in text for text in compiled)
