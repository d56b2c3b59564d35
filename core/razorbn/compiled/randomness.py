"""Hashing and random numbers for kernels: SplitMix64 (Steele, Lea and Flood 2014)."""

import numpy as np

from razorbn.compiled.kernel import inlined
from razorbn.compiled.struct import Struct, struct

_GOLDEN_GAMMA = 0x9E3779B97F4A7C15 - 2**64


@struct
class Random(Struct):
    """A stream of random numbers."""

    seed: int
    draws: int = 0


@inlined
def scramble(value: int) -> int:
    """Map integers to well-mixed 64-bit integers, one to one."""
    bits = np.uint64(value * _GOLDEN_GAMMA + _GOLDEN_GAMMA)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inlined
def uniform(random: Random) -> float:
    """Draw from the open interval (0, 1)."""
    random.draws += 1
    return ((scramble(scramble(random.seed) + random.draws) & (2**52 - 1)) + 0.5) * 2.0**-52


@inlined
def below(random: Random, limit: int) -> int:
    """Draw an integer from 0 to `limit - 1`."""
    return int(uniform(random) * limit)
