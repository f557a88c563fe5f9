"""The one place that holds numba's options."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.compiler_lock import global_compiler_lock


def _cache_folder() -> Path:
    # numba notices edits to a kernel's own file only, and would run stale copies of helpers from other files.
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    digest = hashlib.sha256(
        b"".join(text for text in sources if b"kernel\ndef" in text.replace(b"\r", b"") or b"llvmlite" in text)
    )
    return platformdirs.user_cache_path("microdash") / f"kernels-{numba.__version__}-{digest.hexdigest()[:12]}"


CACHE_FOLDER = _cache_folder()


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and keep the result on disk. Kernels release the GIL, so plain threads use all cores."""
    # Sums may be reordered, which lets them vectorise; NaN and infinity keep their meaning.
    return _compiled(function, {"reassoc", "contract"})


def exact_kernel(function: Callable[..., Any]) -> Any:
    """As `kernel`, for code whose precision depends on the order of its additions."""
    return _compiled(function, {"contract"})


def inner_kernel(function: Callable[..., Any]) -> Any:
    """As `kernel`, for code that neither makes nor returns an array. Slices then cost no counting of references."""
    return _compiled(function, {"reassoc", "contract"}, _nrt=False)


def _compiled(function: Callable[..., Any], liberties: set[str], **options: Any) -> Any:
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=liberties, **options)

    def compile_with_cache(signature: Any) -> Any:
        # Setting the cache up touches the disk, so it waits until a kernel is needed. Most commands need few.
        with global_compiler_lock:
            if vars(compiled).pop("compile", None):
                _enable_cache(compiled)
            return compiled.compile(signature)

    vars(compiled)["compile"] = compile_with_cache
    return compiled


def _enable_cache(compiled: Any) -> None:
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(CACHE_FOLDER)
    with suppress(RuntimeError):  # no writable folder: compile in each process
        compiled.enable_caching()
    config.CACHE_DIR = theirs
