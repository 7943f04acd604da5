"""What Numba lacks, as LLVM intrinsics. Each has a plain Python twin in the module that uses it."""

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
copy_words = intrinsic(_copy_words)
prefetch = intrinsic(_prefetch)
copy_bytes = intrinsic(_copy_bytes)
