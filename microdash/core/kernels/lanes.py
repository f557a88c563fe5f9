"""Sixteen genes at a time: a vector type for kernels.

numba vectorises long loops by itself, but a tree node or a gene pair has only a few dozen numbers to work on.
Inside a kernel, `load` gives a value that holds one number for each of WIDTH genes. Arithmetic and comparisons
act on all of them, and a plain number on either side is repeated. LLVM fits this to whatever the CPU offers.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from microdash.core.kernels.compiling import kernel

WIDTH = 16
WIDE = 2 * WIDTH  # for long sums: more run side by side, so that none waits for its own last addition


def load(array: np.ndarray, index: Any) -> Any:
    """`array[index]`, where the last axis has WIDTH entries."""


def load_wide(array: np.ndarray, index: Any) -> Any:
    """As `load`, where the last axis has WIDE entries."""


def store(array: np.ndarray, index: Any, lanes: Any) -> Any:
    """`array[index] = lanes`."""


def spread(number: Any) -> Any:
    """The same number in every lane."""


def spread_wide(number: Any) -> Any:
    """As `spread`, for WIDE lanes."""


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    """As `np.where`."""


def lesser(a: Any, b: Any) -> Any:
    """As `np.minimum`."""


def greater(a: Any, b: Any) -> Any:
    """As `np.maximum`."""


def in_all(condition: Any) -> Any:
    """Whether a comparison holds in every lane."""


def as_single(lanes: Any) -> Any:
    """Whole numbers as floats of single precision."""


def root(lanes: Any) -> Any:
    """As `np.sqrt`."""


@kernel
def aligned(rows: int, blocks: int, dtype: Any) -> np.ndarray:
    """Zeros of shape (rows, blocks, WIDTH) that start on a cache line, so that no load straddles two."""
    size = rows * blocks * WIDTH
    memory = np.zeros(size + WIDTH, dtype)
    skip = (64 - np.int64(memory.ctypes.data) % 64) // memory.itemsize
    return memory[skip : skip + size].reshape(rows, blocks, WIDTH)


def lined_up(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """As `aligned`, but not cleared, and made by NumPy, which asks the system for large pages."""
    size = math.prod(shape)
    memory = np.empty(size + WIDTH, dtype)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][:size].reshape(shape)


class Lanes(types.Type):
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(name=f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.width))


def _define(function: Any, typer: Callable[..., Any], emit: Callable[..., Any], *signatures: tuple[Any, ...]) -> None:
    type_callable(function)(lambda context: typer)
    for signature in signatures:
        lower_builtin(function, *signature)(emit)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    vector = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(vector, context.cast(builder, value, kind, lanes.dtype), cgutils.int32_t(0))
    return builder.shuffle_vector(first, vector, ir.Constant(ir.VectorType(cgutils.int32_t, lanes.width), None))


def _first_lanes(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    kind, index_kinds = signature.args[:2]
    array = context.make_array(kind)(context, builder, args[0])
    parts = zip(cgutils.unpack_tuple(builder, args[1]), index_kinds, strict=True)
    index = [context.cast(builder, part, part_kind, types.intp) for part, part_kind in parts]
    vectors = context.get_value_type(lanes).as_pointer()
    if kind.layout != "C":
        start = cgutils.get_item_pointer(context, builder, kind, array, [*index, cgutils.intp_t(0)])
        return builder.bitcast(start, vectors)
    # Counting in whole vectors spares a multiplication by the last axis, whose length LLVM does not know.
    place = index[0]
    for part, length in zip(index[1:], cgutils.unpack_tuple(builder, array.shape)[1:], strict=False):
        place = builder.add(builder.mul(place, length), part)
    return builder.gep(builder.bitcast(array.data, vectors), [place])


def _emit_load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args, signature.return_type), align=4)


def _emit_store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _address(context, builder, signature, args, signature.args[2]), align=4)
    return context.get_dummy_value()


def _emit_spread(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _as_lanes(context, builder, args[0], signature.args[0], signature.return_type)


def _emit_where(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    then, otherwise = (_as_lanes(context, builder, args[i], signature.args[i], signature.return_type) for i in (1, 2))
    return builder.select(args[0], then, otherwise)


def _emit_as_single(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.sitofp(args[0], context.get_value_type(signature.return_type))


def _emit_in_all(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bits = builder.bitcast(args[0], ir.IntType(signature.args[0].width))
    return builder.icmp_signed("==", bits, bits.type(-1))


def _emit_root(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    name = f"llvm.sqrt.v{signature.return_type.width}f{signature.return_type.dtype.bitwidth}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(args[0].type, [args[0].type]), name)
    return builder.call(function, args)


_define(load, lambda array, index: Lanes(array.dtype), _emit_load, (types.Array, types.BaseTuple))
_define(load_wide, lambda array, index: Lanes(array.dtype, WIDE), _emit_load, (types.Array, types.BaseTuple))
_define(store, lambda array, index, lanes: types.none, _emit_store, (types.Array, types.BaseTuple, Lanes))
_define(spread, lambda number: Lanes(number), _emit_spread, (types.Number,))
_define(spread_wide, lambda number: Lanes(number, WIDE), _emit_spread, (types.Number,))
_define(where, lambda condition, a, b: _first_lanes(a, b), _emit_where, (Lanes, types.Any, types.Any))
_define(as_single, lambda lanes: Lanes(types.float32, lanes.width), _emit_as_single, (Lanes,))
_define(in_all, lambda condition: types.boolean, _emit_in_all, (Lanes,))
_define(root, lambda lanes: lanes, _emit_root, (Lanes,))


def _define_binary(function: Any, build: Callable[..., Any], gives_truth: bool = False) -> None:
    def typer(a: Any, b: Any) -> Any:
        lanes = _first_lanes(a, b)
        return Lanes(types.boolean, lanes.width) if lanes is not None and gives_truth else lanes

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _first_lanes(*signature.args)
        a, b = (_as_lanes(context, builder, args[i], signature.args[i], lanes) for i in (0, 1))
        return build(builder, a, b)

    _define(function, typer, emit, (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes))


def _compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    return (builder.icmp_signed if isinstance(a.type.element, ir.IntType) else builder.fcmp_ordered)(symbol, a, b)


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b) if isinstance(a.type.element, ir.IntType) else builder.fadd(a, b, flags=_FUSE)


_FUSE = ("contract",)
_define_binary(operator.add, _add)
_define_binary(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define_binary(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define_binary(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define_binary(operator.and_, lambda builder, a, b: builder.and_(a, b))
_define_binary(operator.eq, lambda builder, a, b: _compare(builder, "==", a, b), gives_truth=True)
_define_binary(operator.lt, lambda builder, a, b: _compare(builder, "<", a, b), gives_truth=True)
_define_binary(lesser, lambda builder, a, b: builder.select(_compare(builder, "<", a, b), a, b))
_define_binary(greater, lambda builder, a, b: builder.select(_compare(builder, "<", a, b), b, a))
