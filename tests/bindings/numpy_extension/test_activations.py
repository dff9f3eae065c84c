import sys

import activations
import numpy as np
import pytest


def matrix():
    return np.arange(-30, 30, dtype=np.float32).reshape(6, 10)


@pytest.mark.parametrize(
    "view",
    [lambda a: a, lambda a: a.T, lambda a: a[1:5, 3::2], lambda a: a[:0], lambda a: a[2:3, ::-20]],
)
def test_kernel_changes_the_view_in_place_and_nothing_else(view):
    actual, expected = matrix(), matrix()
    references = sys.getrefcount(actual)
    activations.leaky_relu(view(actual), 0.5)
    view(expected)[view(expected) < 0] /= 2
    assert np.array_equal(actual, expected)
    assert sys.getrefcount(actual) == references


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (read_only, "read-only"),
        (lambda a: a[::-1], "negative stride"),
        (lambda a: a.astype(np.float64), "f64"),
        (lambda a: a[0], "x has rank 1, and is declared with rank 2"),
        (lambda a: np.lib.stride_tricks.as_strided(a, (5, 5), (4, 4)), "run into each other"),
        (lambda a: np.frombuffer(a, np.float32, 4, offset=1).reshape(2, 2), "misaligned"),
    ],
)
def test_array_that_does_not_suit_is_refused_and_left_alone(change, words):
    array = matrix()
    with pytest.raises(ValueError, match=words):
        activations.leaky_relu(change(array), 0.5)
    assert np.array_equal(array, matrix())
    activations.leaky_relu(matrix(), 0.5)


class Normal:
    def __dlpack__(self, **options):
        return activations.normal_capsule(300, 200)

    def __dlpack_device__(self):
        return (1, 0)


def test_numpy_takes_an_array_over():
    array = np.from_dlpack(Normal())
    assert (array.shape, array.dtype, array.flags.owndata) == ((300, 200), np.float32, False)
    assert abs(array.mean()) < 0.05
    assert abs(array.std() - 1) < 0.05
    activations.leaky_relu(array, 0)
    assert array.min() == 0
