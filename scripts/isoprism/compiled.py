"""Compiled kernels, and the pool that spreads them over a job's threads."""

import hashlib
import logging
import os
import pickle
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from uuid import uuid4

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.extending import intrinsic
from platformdirs import user_cache_path
from threadpoolctl import threadpool_limits

from isoprism.installation import code_digest
from isoprism.whole_files import replacing

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Answer = TypeVar("Answer")

SECONDS_BETWEEN_REPORTS = 10
log = logging.getLogger(__name__)


@cache
def _cache_folder() -> Path:
    """The user's own or, where that is read-only as on some nodes, one in the working directory."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("isoprism"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(".snakemake", "compiled").absolute()


class _Store(NullCache):
    """Compiled code in one file for each kernel, signature and processor.

    numba's own cache numbers its files in an index, so two jobs that save at once can leave one's
    code under the other's signature. It also misses an edit to a kernel of another module.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        try:
            stored = pickle.loads(self._path(sig, target_context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return CompileResult._rebuild(target_context, *stored)

    def save_overload(self, sig: Any, cres: Any) -> None:
        log.info("compiled %s", self.function.__name__)
        # Addresses of this process would mean nothing in the next.
        assert not cres.library.has_dynamic_globals
        path = self._path(sig, cres.codegen)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, uuid4().hex) as partial:
                partial.write_bytes(dumps(cres._reduce()))

    def _path(self, signature: Any, codegen: Any) -> Path:
        source = code_digest(Path(self.function.__code__.co_filename))
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__
        key = hashlib.sha256(repr((source, versions, codegen.magic_tuple(), signature)).encode())
        name = f"{self.function.__module__}.{self.function.__name__}"
        return _cache_folder() / f"{name}.{key.hexdigest()[:24]}"


def kernel(function: Function) -> Function:
    """Compile on first use and keep the code on disk. A kernel uses one thread, without the GIL."""
    # Reordering sums lets loops vectorise; infinities and NaN keep their meaning.
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    compiled = numba.njit(**options)(function)
    compiled._cache = _Store(function)
    return cast(Function, compiled)


def spread(
    work: Callable[[Item], Answer], items: Sequence[Item], threads: int, what: str
) -> list[Answer]:
    """`work` of each item, in order, on at most `threads` threads, with progress in the log."""
    answers, reported = [], time.monotonic()
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        for answer in pool.map(work, items):
            answers.append(answer)
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                log.info("%d of %d %s done", len(answers), len(items), what)
                reported = time.monotonic()
    return answers


def _primitive(definition: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    return cast(Any, intrinsic(definition))


@_primitive
def word_at(_: Any, data: Any, at: Any) -> Any:
    """In a kernel: the eight bytes from `data[at]` on as one number, which numba cannot load."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        word = builder.bitcast(builder.gep(first, [arguments[1]]), ir.IntType(64).as_pointer())
        return builder.load(word, align=1)

    return numba.uint64(data, numba.int64), generate


@_primitive
def line_end(_: Any, data: Any, at: Any) -> Any:
    """In a kernel: where the line that holds `data[at]` ends, or a negative number. C's memchr."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        size = ir.IntType(64)
        kind = ir.FunctionType(array.data.type, [array.data.type, ir.IntType(32), size])
        search = cgutils.get_or_insert_function(builder.module, kind, "memchr")
        start = builder.gep(array.data, [arguments[1]])
        rest = builder.sub(array.nitems, arguments[1])
        found = builder.call(search, [start, ir.IntType(32)(10), rest])
        return builder.sub(builder.ptrtoint(found, size), builder.ptrtoint(array.data, size))

    return numba.int64(data, numba.int64), generate
