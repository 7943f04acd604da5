"""The digests by which stored runs know the built-in agents.

A built-in agent declares a revision, which goes up whenever its play changes.
"""

_BASELINES = "52658c0c948346dbc7d4370134ff76b12acef82d81d51e9bb2110a0b6d957c38"
_AS_RELEASED = {
    ("random", 1): _BASELINES,
    ("greedy", 1): _BASELINES,
    ("save-the-eight", 1): _BASELINES,
    ("heuristic", 1): "642197434f0b9b8f8a0b61243be9e2bf396f78b0621102735bed016d05c8fe96",
    ("learned", 1): "8d592db7f66c637857e3f8038f6ccdff8b39f6db692c860188d0ef5a16123b93",
    ("search", 1): "663a234425e44122a8ec5c72e41bd103fa90b8dcee7b56fcc33edb643b0bdeb7",
}
"""Release 0.1.0 stored a hash of each agent's source file, so those hashes stand for revision 1."""


def digest_of_revision(name: str, revision: int) -> str:
    return _AS_RELEASED.get((name, revision), f"{name}, revision {revision}")
