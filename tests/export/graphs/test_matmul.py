import numpy as np
import pytest

from cosyvoice_lite.export.graphs import fft_tiles, matmul
from cosyvoice_lite.export.graphs.graph import GraphFile
from cosyvoice_lite.export.graphs.layers import snake
from cosyvoice_lite.runtime.inference.sessions import Sessions
from support.parity import decibels


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def build(tmp_path):
    def make(function, width):
        with GraphFile(tmp_path / "graph.onnx") as graph:
            graph.output("y", function(graph.input("x", np.float32, "rows", width)))
        sessions = Sessions(tmp_path, 2)
        return lambda x: sessions.run("graph", x=x)[0]

    return make


@pytest.mark.parametrize("rows", [1, 2, 7, 256])
def test_no_pair_of_weights_can_saturate_sixteen_bits(random, rows):
    weight = random.standard_normal((rows, 500), np.float32) + np.linspace(-5, 5, 500, dtype=np.float32)
    integers, scale = matmul.quantise(weight)
    even = np.pad(integers.astype(int), ((0, rows % 2), (0, 0)))
    assert 255 * np.abs(even[0::2] + even[1::2]).max() <= np.iinfo(np.int16).max
    assert (np.abs(integers * scale - weight) <= 0.501 * scale).all()


@pytest.mark.parametrize(
    "product", [matmul.int8_rows, matmul.int8_tensor, matmul.int8_blocks, matmul.int8_rotated]
)
def test_the_largest_products_come_out_right(build, random, product):
    weight = random.choice(np.float32([-1, 1]), (256, 64))
    x = np.ones((3, 256), np.float32)
    assert decibels(x @ weight, build(lambda x: product(x, weight, None), 256)(x)) > 35


@pytest.mark.parametrize("product", [matmul.int8_rows, matmul.int8_blocks, matmul.int8_rotated])
def test_a_row_does_not_depend_on_its_batch(build, random, product):
    weight = random.standard_normal((256, 96), np.float32)
    run = build(lambda x: product(x, weight, weight[0]), 256)
    x = random.standard_normal((7, 256), np.float32) * np.float32([0, 1, 100, 0.01, 1, 5, 1])[:, None]
    assert np.array_equal(run(x), np.concatenate([run(row[None]) for row in x]))


@pytest.mark.parametrize("width", [64, 96, 1024])
def test_a_rotation_keeps_an_outlier_from_flattening_its_row(build, random, width):
    weight, x = (
        random.standard_normal((width, 64), np.float32),
        random.standard_normal((9, width), np.float32),
    )
    x[:, 3], weight[3] = 100, weight[3] / 100
    rows, rotated = (
        decibels(x @ weight, build(lambda x, product=product: product(x, weight, None), width)(x))
        for product in (matmul.int8_rows, matmul.int8_rotated)
    )
    assert rotated > rows + 3


@pytest.mark.parametrize(("rough", "most"), [(False, 1e-5), (True, 1.1e-3)])
def test_the_snake_is_as_close_as_it_says(build, rough, most):
    alpha, beta = np.float32([0.01, 1, -3, 20]), np.float32([1, 0.5, 2, 1])
    x = np.linspace(-4, 4, 40_000, dtype=np.float32).reshape(-1, 4)
    result = build(lambda x: snake(x, alpha, beta, rough=rough), 4)(x)
    assert np.abs((result - x) * beta - np.sin(alpha * x.astype(float)) ** 2).max() < most


def test_sixteen_bit_integers_are_closer_than_half_precision(build, random):
    weight, x = random.standard_normal((256, 64), np.float32), random.standard_normal((9, 256), np.float32)
    half, integers = (
        decibels(
            x @ weight + weight[0], build(lambda x, product=product: product(x, weight, weight[0]), 256)(x)
        )
        for product in (matmul.float16, matmul.int16_stored)
    )
    assert integers > half + 12 > 80


@pytest.mark.parametrize("taps", fft_tiles.TILES)
@pytest.mark.parametrize("dilation", [1, 5])
def test_fft_tiles_are_a_convolution(build, random, taps, dilation):
    kernel = random.standard_normal((taps, 4, 6), np.float32)
    run = build(lambda x: fft_tiles.convolve(x, x.graph.constant(kernel), kernel.shape, dilation), 4)
    for length in (1, 22, 110, 333):
        x = random.standard_normal((length, 4), np.float32)
        padded = np.pad(x, ((taps // 2 * dilation,) * 2, (0, 0)))
        expected = sum(padded[tap * dilation :][:length] @ kernel[tap] for tap in range(taps))
        assert decibels(expected, run(x)) > 110
