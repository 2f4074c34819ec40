"""The exponential and the logarithm of float32 lanes, which LLVM would compute one by one."""

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.jit import leaf
from stringsom.runtime.lanes import Lanes

_LOG_OF_TWO = 0.6931471806


@leaf
def exp(exponent: Lanes) -> Lanes:
    """The exponential of float32 lanes from -80 to 80, to six digits."""
    twos = lanes.minimum(lanes.maximum(exponent, -80.0), 80.0) * (1 / _LOG_OF_TWO)
    whole = lanes.convert(twos + 127.5, np.int32)  # Rounded, with the bias of a float's exponent.
    rest = (twos - lanes.convert(whole - 127, np.float32)) * _LOG_OF_TWO
    series = lanes.multiply_add(lanes.multiply_add(rest, 1 / 120, 1 / 24), rest, 1 / 6)
    series = lanes.multiply_add(lanes.multiply_add(series, rest, 0.5), rest * rest, rest + 1.0)
    return series * lanes.reinterpret(whole << 23, np.float32)


@leaf
def log(value: Lanes) -> Lanes:
    """The logarithm of positive float32 lanes, to six digits; above 88 for infinity and NaN."""
    bits = lanes.reinterpret(value, np.int32) & 0x7FFFFFFF
    mantissa = lanes.reinterpret((bits & 0x7FFFFF) | 0x3F800000, np.float32)
    twos = lanes.convert((bits >> 23) - 127, np.float32)
    return lanes.multiply_add(twos, _LOG_OF_TWO, _log1p(mantissa - 1.0))


@leaf
def log_sum(left: Lanes, right: Lanes) -> Lanes:
    """The logarithm of the sum of two exponentials."""
    larger = lanes.maximum(left, right)
    return larger + _log1p(exp(lanes.minimum(left, right) - larger))


@leaf
def _log1p(excess: Lanes) -> Lanes:
    """log(1 + excess) for an excess from 0 to 1, by the series of atanh."""
    odd = excess / (excess + 2.0)
    square = odd * odd
    series = lanes.multiply_add(lanes.multiply_add(square, 2 / 9, 2 / 7), square, 2 / 5)
    return odd * lanes.multiply_add(lanes.multiply_add(series, square, 2 / 3), square, 2.0)
