"""LLVM intrinsics on short arrays as vectors. Each has a plain Python twin where it is used."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORD, _INT, _FLOAT = ir.IntType(64), ir.IntType(32), ir.FloatType()
_LANES = 16
"""LLVM splits a vector that is longer than the processor's."""


def _data(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.make_array(kind)(context, builder, value).data


def _address(builder: Any, pointer: Any, first: int, lanes: int, element: Any = _FLOAT) -> Any:
    start = builder.gep(pointer, [_WORD(first)])
    return builder.bitcast(start, ir.VectorType(element, lanes).as_pointer())


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, lanes)(None))


def _sum_bytes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Take arrays of 64 bytes from the first such, and sum what is left at a set's members."""
    arrays = zip(signature.args[:-1], values, strict=False)
    addresses = (
        _address(builder, _data(context, builder, *a), 0, 64, ir.IntType(8)) for a in arrays
    )
    octets = functools.reduce(builder.sub, [builder.load(at, align=1) for at in addresses])
    chosen = builder.bitcast(values[-1], ir.VectorType(ir.IntType(1), 64))
    short = ir.IntType(16)
    pairs = builder.select(chosen, octets, octets.type(None))
    pairs = builder.bitcast(pairs, ir.VectorType(short, 32))  # Quicker than widening each byte.
    low = builder.and_(pairs, _spread(builder, short(255), 32))
    sums = builder.add(low, builder.lshr(pairs, _spread(builder, short(8), 32)))
    add = ir.FunctionType(short, [sums.type])
    add = cgutils.get_or_insert_function(builder.module, add, "llvm.vector.reduce.add.v32i16")
    return builder.zext(builder.call(add, [sums]), _WORD)


def _rectify(typing: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _data(context, builder, values, arguments[0])
        for first in range(0, values.shape[0], _LANES):
            some = builder.load(at := _address(builder, data, first, _LANES), align=4)
            is_positive = builder.fcmp_ordered(">", some, some.type(None))
            builder.store(builder.select(is_positive, some, some.type(None)), at, align=4)
        return context.get_dummy_value()

    return types.none(values), generate


def _not_zero(builder: Any, data: Any, first: int, lanes: int) -> Any:
    """Of up to 64 floats from `first` on, the set of those that aren't zero."""
    some = builder.load(_address(builder, data, first, lanes), align=4)
    flags = builder.fcmp_unordered("!=", some, some.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(lanes)), _WORD)


def _dense(typing: Any, totals: Any, inputs: Any, weights: Any) -> Any:
    """totals += inputs @ weights, in float32, with the totals held in registers.

    The inputs that aren't zero are found as a set, so that skipping the others is no branch.
    """
    (width,), (height,) = totals.shape, inputs.shape
    lanes = min(width, _LANES)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip((totals, inputs, weights), values, strict=False)
        out, ins, matrix = (_data(context, builder, *each) for each in arrays)
        addresses = {
            first: _address(builder, out, first, lanes) for first in range(0, width, lanes)
        }
        sums = {
            first: cgutils.alloca_once_value(builder, builder.load(at, align=4))
            for first, at in addresses.items()
        }

        def add_row(row: Any) -> None:
            factor = _spread(builder, builder.load(builder.gep(ins, [row])), lanes)
            start = builder.gep(matrix, [builder.mul(row, _WORD(width))])
            for first, total in sums.items():
                part = builder.load(_address(builder, start, first, lanes), align=4)
                builder.store(builder.fadd(builder.load(total), builder.fmul(factor, part)), total)

        for first in range(0, height, 64):
            members = _not_zero(builder, ins, first, min(height - first, 64))
            left = cgutils.alloca_once_value(builder, members)
            builder.branch(test := builder.append_basic_block("members"))
            builder.position_at_end(test)
            members = builder.load(left)
            with builder.if_then(builder.icmp_unsigned("!=", members, _WORD(0))):
                builder.store(builder.and_(members, builder.sub(members, _WORD(1))), left)
                add_row(builder.add(builder.cttz(members, cgutils.true_bit), _WORD(first)))
                builder.branch(test)
        for first, at in addresses.items():
            builder.store(builder.load(sums[first]), at, align=4)
        return context.get_dummy_value()

    return types.none(totals, inputs, weights), generate


sum_of_bytes = intrinsic(lambda typing, a, members: (types.int64(a, members), _sum_bytes))
sum_of_rest = intrinsic(
    lambda typing, a, b, c, members: (types.int64(a, b, c, members), _sum_bytes)
)
rectify = intrinsic(_rectify)
dense = intrinsic(_dense)
