"""What Numba lacks, as LLVM intrinsics. Each has a plain Python twin in the module that uses it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_WORD = ir.IntType(64)
_LANES = 16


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


def _copy_words(typing: Any, target: Any, source: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        into, out_of = (builder.bitcast(each, _WORD.as_pointer()) for each in values[:2])
        places = context.make_array(words)(context, builder, values[2])
        with cgutils.for_range(builder, places.nitems) as loop:
            place = builder.load(builder.gep(places.data, [loop.index]))
            builder.store(builder.load(builder.gep(out_of, [place])), builder.gep(into, [place]))
        return context.get_dummy_value()

    return (types.none(target, source, words), generate) if target == source else None


def _prefetch(typing: Any, record: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        place = builder.gep(builder.bitcast(values[0], byte), [values[1]])
        builder.call(fetch, [place, number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(record, types.int64), generate


def _copy_bytes(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        into, out_of = _arrays(context, builder, signature.args, values)
        cgutils.raw_memmove(builder, into.data, out_of.data, into.nitems, into.itemsize)
        return context.get_dummy_value()

    return types.none(target, source), generate


def _vector_at(builder: Any, pointer: Any, vector: Any, n: int = 0) -> Any:
    return builder.gep(builder.bitcast(pointer, vector.as_pointer()), [_WORD(n)])


def _sum_of_bytes(typing: Any, counts: Any, members: Any) -> Any:
    """The sum of those of 64 bytes whose places are in a set."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        octets, numbers = ir.VectorType(ir.IntType(8), 64), ir.VectorType(ir.IntType(32), 64)
        data = context.make_array(counts)(context, builder, values[0]).data
        chosen = builder.bitcast(values[1], ir.VectorType(ir.IntType(1), 64))
        kept = builder.select(
            chosen, builder.load(_vector_at(builder, data, octets), align=1), octets(None)
        )
        add = ir.FunctionType(numbers.element, [numbers])
        add = cgutils.get_or_insert_function(builder.module, add, "llvm.vector.reduce.add.v64i32")
        return builder.zext(builder.call(add, [builder.zext(kept, numbers)]), _WORD)

    return types.int64(counts, types.int64), generate


def _dense(typing: Any, totals: Any, inputs: Any, weights: Any, rows: Any, columns: Any) -> Any:
    """totals[:columns] += inputs[:rows] @ weights, in float32, with the totals held in registers.

    The inputs that aren't zero are found as a set, so that skipping the others is no branch.
    `columns` should be a constant, and a whole number of vectors.
    """
    (width,), (height,) = totals.shape, inputs.shape
    vector = ir.VectorType(ir.FloatType(), min(width, _LANES))
    blocks = range(width // vector.count)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        out, ins, matrix = (
            each.data for each in _arrays(context, builder, signature.args[:3], values[:3])
        )
        places = [_vector_at(builder, out, vector, n) for n in blocks]
        sums = [cgutils.alloca_once_value(builder, builder.load(at, align=4)) for at in places]

        def add_row(row: Any) -> None:
            factor = builder.insert_element(
                vector(None), builder.load(builder.gep(ins, [row])), _WORD(0)
            )
            factor = builder.shuffle_vector(
                factor, factor, ir.VectorType(ir.IntType(32), vector.count)(None)
            )
            start = builder.gep(matrix, [builder.mul(row, _WORD(width))])
            for n, total in zip(blocks, sums, strict=True):
                with builder.if_then(builder.icmp_signed("<", _WORD(n * vector.count), values[4])):
                    product = builder.fmul(
                        factor, builder.load(_vector_at(builder, start, vector, n), align=4)
                    )
                    builder.store(builder.fadd(builder.load(total), product), total)

        for first in range(0, height, 64):
            some = ir.VectorType(ir.FloatType(), min(height - first, 64))
            loaded = builder.load(
                _vector_at(builder, builder.gep(ins, [_WORD(first)]), some), align=4
            )
            rows = ir.Constant(
                ir.VectorType(_WORD, some.count), list(range(first, first + some.count))
            )
            limit = builder.insert_element(rows.type(None), values[3], _WORD(0))
            limit = builder.shuffle_vector(
                limit, limit, ir.VectorType(ir.IntType(32), some.count)(None)
            )
            counts = builder.and_(
                builder.fcmp_unordered("!=", loaded, some(None)),
                builder.icmp_signed("<", rows, limit),
            )
            members = builder.zext(builder.bitcast(counts, ir.IntType(some.count)), _WORD)
            left = cgutils.alloca_once_value(builder, members)
            with cgutils.for_range(builder, builder.ctpop(members)):
                members = builder.load(left)
                builder.store(builder.and_(members, builder.sub(members, _WORD(1))), left)
                add_row(builder.add(builder.cttz(members, cgutils.true_bit), _WORD(first)))
        for at, total in zip(places, sums, strict=True):
            builder.store(builder.load(total), at, align=4)
        return context.get_dummy_value()

    return types.none(totals, inputs, weights, types.int64, types.int64), generate


def _arrays(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    pairs = zip(kinds, values, strict=True)
    return [context.make_array(kind)(context, builder, value) for kind, value in pairs]


sum_of_bytes = intrinsic(_sum_of_bytes)
dense = intrinsic(_dense)
call = intrinsic(_call)
copy_record = intrinsic(_copy_record)
copy_words = intrinsic(_copy_words)
prefetch = intrinsic(_prefetch)
copy_bytes = intrinsic(_copy_bytes)
