"""What Numba lacks, as LLVM intrinsics. Each has a plain Python twin in the module that uses it."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_WORD = ir.IntType(64)


def _on_words(arity: int, emit: Callable[..., Any]) -> Any:
    """An intrinsic from int64s to an int64, whose instructions `emit(builder, *words)` writes."""
    signature = types.int64(*[types.int64] * arity)

    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return emit(builder, *words)

    typers: list[Callable[..., Any]] = [
        lambda typing, a: (signature, generate),
        lambda typing, a, b: (signature, generate),
        lambda typing, a, b, c: (signature, generate),
    ]
    return intrinsic(typers[arity - 1])


def _product(builder: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """The high and low words of an unsigned 128-bit product."""
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(builder.lshr(product, wide(64)), _WORD), builder.trunc(product, _WORD)


def _deposit(builder: Any, bits: Any, mask: Any) -> Any:
    signature = ir.FunctionType(_WORD, [_WORD, _WORD])
    pdep = cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.bmi.pdep.64")
    return builder.call(pdep, [bits, mask])


def _select(builder: Any, word: Any, if_set: Any, if_zero: Any) -> Any:
    choice = builder.select(builder.icmp_unsigned("!=", word, _WORD(0)), if_set, if_zero)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def _assume(builder: Any, word: Any) -> Any:
    builder.assume(builder.icmp_unsigned("!=", word, _WORD(0)))
    return word


def has_fast_deposit() -> bool:
    """Whether the target has `pdep` in hardware. AMD's before Zen 3 emulate it, slowly."""
    _, processor, features = cpu_target.target_context.codegen().magic_tuple()
    return "+bmi2" in features and processor not in ("bdver4", "znver1", "znver2")


population = _on_words(1, lambda builder, a: builder.ctpop(a))
trailing_zeros = _on_words(1, lambda builder, a: builder.cttz(a, cgutils.false_bit))
select = _on_words(3, _select)
assume = _on_words(1, _assume)
deposit = _on_words(2, _deposit)
wrapping_sum = _on_words(2, lambda builder, a, b: builder.add(a, b))
high_product = _on_words(2, lambda builder, a, b: _product(builder, a, b)[0])
folded_product = _on_words(2, lambda builder, a, b: builder.xor(*_product(builder, a, b)))


def _call(typing: Any, address: Any, view: Any, rules: Any, player: Any) -> Any:
    """Call the compiled function at an address. Its exceptions pass on to the caller."""
    arguments = (view, rules, player)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        pointer = convention.get_function_type(types.int64, arguments).as_pointer()
        function = builder.inttoptr(values[0], pointer)
        status, move = convention.call_function(
            builder, function, types.int64, arguments, values[1:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return move

    return types.int64(address, *arguments), generate


def on_stack(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A record in the caller's stack frame, not initialised."""
    with builder.goto_entry_block():
        space = builder.alloca(context.get_data_type(signature.return_type))
    space.align = 64
    return space


def _copy_record(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.raw_memcpy(builder, *values, _WORD(source.size), 1)
        return context.get_dummy_value()

    return (types.none(target, source), generate) if target == source else None


def _clear_record(typing: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.memset(builder, values[0], _WORD(record.size), 0)
        return context.get_dummy_value()

    return types.none(record), generate


def _copy_words(typing: Any, target: Any, source: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        into, out_of = (builder.bitcast(each, _WORD.as_pointer()) for each in values[:2])
        indexes = context.make_array(words)(context, builder, values[2])
        with cgutils.for_range(builder, indexes.nitems) as loop:
            index = builder.load(builder.gep(indexes.data, [loop.index]))
            builder.store(builder.load(builder.gep(out_of, [index])), builder.gep(into, [index]))
        return context.get_dummy_value()

    return (types.none(target, source, words), generate) if target == source else None


def _prefetch(typing: Any, record: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.gep(builder.bitcast(values[0], byte), [values[1]])
        builder.call(fetch, [address, number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(record, types.int64), generate


_COPIED_IN_PLACE = 512
"""Bytes. LLVM would call the C library for more than a few registers' worth."""


def _copy_bytes(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        into, out_of = (context.make_array(kind)(context, builder, each) for kind, each in pairs)
        size = target.nitems * target.size if isinstance(target, types.NestedArray) else None
        if size and size <= _COPIED_IN_PLACE:
            whole = ir.VectorType(ir.IntType(8), size).as_pointer()
            content = builder.load(builder.bitcast(out_of.data, whole), align=1)
            builder.store(content, builder.bitcast(into.data, whole), align=1)
        else:
            cgutils.raw_memmove(builder, into.data, out_of.data, into.nitems, into.itemsize)
        return context.get_dummy_value()

    return types.none(target, source), generate


call = intrinsic(_call)
copy_record = intrinsic(_copy_record)
clear_record = intrinsic(_clear_record)
copy_words = intrinsic(_copy_words)
prefetch = intrinsic(_prefetch)
copy_bytes = intrinsic(_copy_bytes)


_I64, _INT, _FLOAT = ir.IntType(64), ir.IntType(32), ir.FloatType()
_LANES = 16
"""LLVM splits a vector that is longer than the processor's."""


def _data(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """The start of an array, or of a record that holds only float32s."""
    if isinstance(kind, types.Record):
        return builder.bitcast(value, _FLOAT.as_pointer())
    return context.make_array(kind)(context, builder, value).data


def _address(builder: Any, pointer: Any, first: int, lanes: int, element: Any = _FLOAT) -> Any:
    start = builder.gep(pointer, [_I64(first)])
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
    return builder.zext(builder.call(add, [sums]), _I64)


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
    return builder.zext(builder.bitcast(flags, ir.IntType(lanes)), _I64)


def _dense(typing: Any, totals: Any, inputs: Any, weights: Any, used: Any) -> Any:
    """totals += inputs @ weights, in float32, with the totals held in registers.

    The inputs that aren't zero are found as a set, so that skipping the others is no branch. `used`
    has a set for each 64 inputs, outside which the weights are all zero.
    """
    (width,) = totals.shape
    height = inputs.size // 4 if isinstance(inputs, types.Record) else inputs.shape[0]
    lanes = min(width, _LANES)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip((totals, inputs, weights, used), values, strict=True)
        out, ins, matrix, sets = (_data(context, builder, *each) for each in arrays)
        addresses = {
            first: _address(builder, out, first, lanes) for first in range(0, width, lanes)
        }
        sums = {
            first: cgutils.alloca_once_value(builder, builder.load(at, align=4))
            for first, at in addresses.items()
        }

        def add_row(row: Any) -> None:
            factor = _spread(builder, builder.load(builder.gep(ins, [row])), lanes)
            start = builder.gep(matrix, [builder.mul(row, _I64(width))])
            for first, total in sums.items():
                part = builder.load(_address(builder, start, first, lanes), align=4)
                builder.store(builder.fadd(builder.load(total), builder.fmul(factor, part)), total)

        for first in range(0, height, 64):
            members = _not_zero(builder, ins, first, min(height - first, 64))
            members = builder.and_(members, builder.load(builder.gep(sets, [_I64(first // 64)])))
            left = cgutils.alloca_once_value(builder, members)
            builder.branch(test := builder.append_basic_block("members"))
            builder.position_at_end(test)
            members = builder.load(left)
            with builder.if_then(builder.icmp_unsigned("!=", members, _I64(0))):
                builder.store(builder.and_(members, builder.sub(members, _I64(1))), left)
                add_row(builder.add(builder.cttz(members, cgutils.true_bit), _I64(first)))
                builder.branch(test)
        for first, at in addresses.items():
            builder.store(builder.load(sums[first]), at, align=4)
        return context.get_dummy_value()

    return types.none(totals, inputs, weights, used), generate


sum_of_bytes = intrinsic(lambda typing, a, members: (types.int64(a, members), _sum_bytes))
sum_of_rest = intrinsic(
    lambda typing, a, b, c, members: (types.int64(a, b, c, members), _sum_bytes)
)
rectify = intrinsic(_rectify)
dense = intrinsic(_dense)
