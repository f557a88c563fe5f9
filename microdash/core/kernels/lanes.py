"""Sixteen genes at a time: a vector type for kernels.

numba vectorises long loops by itself, but a tree node or a gene pair has only a few dozen numbers to work on.
Inside a kernel, `load` gives a value that holds one number for each of WIDTH genes. Arithmetic and comparisons
act on all of them, and a plain number on either side is repeated. LLVM fits this to whatever the CPU offers.
"""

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


def load(array: np.ndarray, index: Any) -> Any:
    """`array[index]`, where the last axis has WIDTH entries."""


def store(array: np.ndarray, index: Any, lanes: Any) -> Any:
    """`array[index] = lanes`."""


def spread(number: Any) -> Any:
    """The same number in every lane."""


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    """As `np.where`."""


def lesser(a: Any, b: Any) -> Any:
    """As `np.minimum`."""


def greater(a: Any, b: Any) -> Any:
    """As `np.maximum`."""


def root(lanes: Any) -> Any:
    """As `np.sqrt`."""


@kernel
def aligned(rows: int, blocks: int, dtype: Any) -> np.ndarray:
    """Zeros of shape (rows, blocks, WIDTH) that start on a cache line, so that no load straddles two."""
    size = rows * blocks * WIDTH
    memory = np.zeros(size + WIDTH, dtype)
    skip = (64 - np.int64(memory.ctypes.data) % 64) // memory.itemsize
    return memory[skip : skip + size].reshape(rows, blocks, WIDTH)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _define(function: Any, typer: Callable[..., Any], emit: Callable[..., Any], *signatures: tuple[Any, ...]) -> None:
    type_callable(function)(lambda context: typer)
    for signature in signatures:
        lower_builtin(function, *signature)(emit)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    vector = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(vector, context.cast(builder, value, kind, lanes.dtype), cgutils.int32_t(0))
    return builder.shuffle_vector(first, vector, ir.Constant(ir.VectorType(cgutils.int32_t, WIDTH), None))


def _first_lanes(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, index_kinds = signature.args[:2]
    array = context.make_array(kind)(context, builder, args[0])
    parts = zip(cgutils.unpack_tuple(builder, args[1]), index_kinds, strict=True)
    index = [context.cast(builder, part, part_kind, types.intp) for part, part_kind in parts]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, [*index, cgutils.intp_t(0)])
    return builder.bitcast(pointer, context.get_value_type(Lanes(kind.dtype)).as_pointer())


def _emit_load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args), align=4)


def _emit_store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _address(context, builder, signature, args), align=4)
    return context.get_dummy_value()


def _emit_spread(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _as_lanes(context, builder, args[0], signature.args[0], signature.return_type)


def _emit_where(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    then, otherwise = (_as_lanes(context, builder, args[i], signature.args[i], signature.return_type) for i in (1, 2))
    return builder.select(args[0], then, otherwise)


def _emit_root(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    name = f"llvm.sqrt.v{WIDTH}f{signature.return_type.dtype.bitwidth}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(args[0].type, [args[0].type]), name)
    return builder.call(function, args)


_define(load, lambda array, index: Lanes(array.dtype), _emit_load, (types.Array, types.BaseTuple))
_define(store, lambda array, index, lanes: types.none, _emit_store, (types.Array, types.BaseTuple, Lanes))
_define(spread, lambda number: Lanes(number), _emit_spread, (types.Number,))
_define(where, lambda condition, a, b: _first_lanes(a, b), _emit_where, (Lanes, types.Any, types.Any))
_define(root, lambda lanes: lanes, _emit_root, (Lanes,))


def _define_binary(function: Any, build: Callable[..., Any], gives_truth: bool = False) -> None:
    def typer(a: Any, b: Any) -> Any:
        lanes = _first_lanes(a, b)
        return Lanes(types.boolean) if lanes is not None and gives_truth else lanes

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _first_lanes(*signature.args)
        a, b = (_as_lanes(context, builder, args[i], signature.args[i], lanes) for i in (0, 1))
        return build(builder, a, b)

    _define(function, typer, emit, (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes))


def _compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    return (builder.icmp_signed if isinstance(a.type.element, ir.IntType) else builder.fcmp_ordered)(symbol, a, b)


_FUSE = ("contract",)
_define_binary(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define_binary(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define_binary(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define_binary(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define_binary(operator.and_, lambda builder, a, b: builder.and_(a, b))
_define_binary(operator.eq, lambda builder, a, b: _compare(builder, "==", a, b), gives_truth=True)
_define_binary(operator.lt, lambda builder, a, b: _compare(builder, "<", a, b), gives_truth=True)
_define_binary(lesser, lambda builder, a, b: builder.select(_compare(builder, "<", a, b), a, b))
_define_binary(greater, lambda builder, a, b: builder.select(_compare(builder, "<", a, b), b, a))
