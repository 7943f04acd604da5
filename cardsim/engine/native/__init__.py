"""All that knows the insides of Numba or LLVM: decorators, records and intrinsics.

Nothing here knows the rules. A new release of Numba can break this folder and no other.
"""
