"""The exponential and its companion for float32 lanes, which LLVM would compute one by one."""

import numpy as np

from stringsom.metrics import lanes
from stringsom.metrics.lanes import Lanes
from stringsom.runtime.jit import leaf


@leaf
def exp(exponent: Lanes) -> Lanes:
    """The exponential of float32 lanes from -80 to 80, to six digits."""
    twos = lanes.minimum(lanes.maximum(exponent, -80.0), 80.0) * 1.4426950409
    whole = lanes.convert(twos + 127.5, np.int32)  # Rounded, with the bias of a float's exponent.
    rest = (twos - lanes.convert(whole - 127, np.float32)) * 0.6931471806
    series = lanes.multiply_add(lanes.multiply_add(rest, 1 / 120, 1 / 24), rest, 1 / 6)
    series = lanes.multiply_add(lanes.multiply_add(series, rest, 0.5), rest * rest, rest + 1.0)
    return series * lanes.reinterpret(whole << 23, np.float32)


@leaf
def log_sum(left: Lanes, right: Lanes) -> Lanes:
    """The log of the sum of two exponentials, by the series of atanh."""
    larger = lanes.maximum(left, right)
    ratio = exp(lanes.minimum(left, right) - larger)
    odd = ratio / (ratio + 2.0)
    square = odd * odd
    series = lanes.multiply_add(lanes.multiply_add(square, 2 / 9, 2 / 7), square, 2 / 5)
    series = lanes.multiply_add(lanes.multiply_add(series, square, 2 / 3), square, 2.0)
    return lanes.multiply_add(series, odd, larger)
