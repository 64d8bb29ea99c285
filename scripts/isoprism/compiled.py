"""Compiled kernels, and the pool that spreads them over a job's threads."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from platformdirs import user_cache_path
from threadpoolctl import threadpool_limits

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Answer = TypeVar("Answer")

SECONDS_BETWEEN_REPORTS = 10
log = logging.getLogger(__name__)


@cache
def _cache_folder() -> str:
    """A folder named after the source of all kernels.

    numba does not notice an edit to a kernel that is called from another file, and would
    go on running the old code after an upgrade.
    """
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"@kernel" in source))
    parent = Path(cast(Any, numba.config).CACHE_DIR or user_cache_path("isoprism"))
    return str(parent / digest.hexdigest()[:16])


def kernel(function: Function) -> Function:
    """Compile on first use and keep the code on disk. A kernel uses one thread, without the GIL."""
    config = cast(Any, numba.config)
    own, config.CACHE_DIR = config.CACHE_DIR, _cache_folder()
    try:
        # Reordering sums lets loops vectorise; infinities and NaN keep their meaning.
        return cast(
            Function,
            numba.njit(
                cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
            )(function),
        )
    finally:
        config.CACHE_DIR = own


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
        array, size = (
            context.make_array(signature.args[0])(context, builder, arguments[0]),
            ir.IntType(64),
        )
        kind = ir.FunctionType(array.data.type, [array.data.type, ir.IntType(32), size])
        search = cgutils.get_or_insert_function(builder.module, kind, "memchr")
        start, rest = (
            builder.gep(array.data, [arguments[1]]),
            builder.sub(array.nitems, arguments[1]),
        )
        found = builder.call(search, [start, ir.IntType(32)(10), rest])
        return builder.sub(builder.ptrtoint(found, size), builder.ptrtoint(array.data, size))

    return numba.int64(data, numba.int64), generate
