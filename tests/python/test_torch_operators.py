"""The functions of gpuconv.torch, against PyTorch's own, and under its transforms and compilers."""

import importlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import Torch, noise, seeds

torch = pytest.importorskip("torch")
ours = importlib.import_module("gpuconv.torch")
functional = torch.nn.functional
few = settings(max_examples=settings().max_examples // 2 + 1)


@pytest.fixture(params=["cpu", "cuda"], scope="module")
def tensor(request):
    kind = Torch(request.param)
    return lambda shape, dtype="float64", seed=0: kind.put(noise(shape, dtype, seed)).requires_grad_()


def assert_alike(actual, expected, inputs, tolerance=1e-12):
    """In their values, and in their gradients for a random cotangent."""
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance)
    cotangent = torch.from_numpy(
        noise(actual.shape, "complex128" if actual.is_complex() else "float64", 9)
    ).to(actual)
    gradients = [torch.autograd.grad(each, inputs, cotangent) for each in (actual, expected)]
    torch.testing.assert_close(*gradients, rtol=tolerance, atol=tolerance)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@given(
    st.data(), st.integers(1, 3), st.sampled_from(["float64", "float64", "complex128"]), st.booleans(), seeds
)
def test_layers_are_pytorchs(tensor, data, rank, dtype, has_bias, seed):
    def sizes(low, high):
        return tuple(data.draw(st.integers(low, high)) for _ in range(rank))

    groups, inputs, outputs = (data.draw(st.integers(1, 3)) for _ in range(3))
    taps, dilation, stride = sizes(1, 6 - rank), sizes(1, 2), sizes(1, 3)
    padding = data.draw(st.sampled_from(["valid", "same", sizes(0, 3), sizes(0, 3)]))
    lengths = [d * (k - 1) + more for d, k, more in zip(dilation, taps, sizes(1, 12 // rank), strict=True)]
    batch = data.draw(st.sampled_from([(), (1,), (2,)]))
    x = tensor((*batch, groups * inputs, *lengths), dtype, seed)
    weight, bias = tensor((groups * outputs, inputs, *taps), dtype, 1), tensor(groups * outputs, dtype, 2)

    arguments = (
        x,
        weight,
        bias if has_bias else None,
        1 if padding == "same" else stride,
        padding,
        dilation,
        groups,
    )
    actual, expected = (getattr(module, f"conv{rank}d")(*arguments) for module in (ours, functional))
    assert_alike(actual, expected, arguments[: 2 + has_bias])


def test_layers_refuse_what_pytorch_refuses(tensor):
    x, weight = tensor((1, 4, 8)), tensor((6, 2, 3))
    for options, words in [
        ({}, "does not fit"),
        ({"groups": 2, "stride": 0}, "stride is 0"),
        ({"groups": 2, "padding": "same", "stride": 2}, "strided"),
        ({"groups": 2, "dilation": 4}, "reaches further"),
        ({"groups": 2, "bias": tensor(5)}, "the bias has shape"),
    ]:
        with pytest.raises(ValueError, match=words):
            ours.conv1d(x, weight, **options)
    with pytest.raises(TypeError, match="one type"):
        ours.conv1d(x.float(), weight, groups=2)
    assert ours.conv1d(x[:0], weight, groups=2).shape == (0, 6, 6)


@pytest.mark.parametrize(
    "dtypes", [("float64",) * 3, ("float64", "complex128", "float64"), ("float64", "float64", "complex128")]
)
def test_gates(tensor, dtypes):
    x, h = tensor((2, 3, 6), dtypes[0]), tensor((3, 4), dtypes[1], 1)
    before, after = tensor((3, 6), dtypes[2], 2), tensor((2, 1, 6), dtypes[2], 3)

    def gated(x, h, before, after):
        return ours.convolve(x, h, mode="causal", axes=-1, pre_gate=before, post_gate=after)

    inputs = (x, h, before, after)
    assert_alike(gated(*inputs), after * ours.convolve(before * x, h, mode="causal", axes=-1), inputs)
    assert torch.autograd.gradgradcheck(gated, inputs, fast_mode=True)


@few
@given(st.sampled_from([None, 4, 7, 12]), st.integers(0, 1), st.sampled_from([None, "ortho", "forward"]))
def test_real_transforms(tensor, n, dim, norm):
    x, bins = tensor((6, 9)), tensor((4, 5), "complex128")
    assert_alike(ours.rfft(x, n, dim, norm), torch.fft.rfft(x, n, dim, norm), [x])
    assert_alike(ours.irfft(bins, n, dim, norm), torch.fft.irfft(bins, n, dim, norm), [bins])


@pytest.mark.filterwarnings("ignore:A window was not provided")
@few
@given(
    st.sampled_from([(50,), (2, 41)]),
    st.sampled_from([(16, None, 16), (15, 4, 10)]),
    st.tuples(*[st.booleans()] * 3),
)
def test_stft(tensor, shape, frames, switches):
    has_window, center, normalized = switches
    x, window = tensor(shape), tensor(frames[2], seed=1)
    arguments = (x, *frames, window if has_window else None, center, "reflect", normalized)
    assert_alike(
        ours.stft(*arguments), torch.stft(*arguments, return_complex=True), [x, window][: 1 + has_window]
    )


# Each takes two tensors, and is linear in neither.
FUNCTIONS = {
    "convolve": (lambda x, h: ours.convolve(x, h, mode="same", axes=-1, post_gate=x.sin()), (2, 7), (2, 3)),
    "depthwise": (lambda x, w: ours.conv1d(x, w, w[:, 0, 0], padding=1, groups=2), (1, 2, 6), (2, 1, 3)),
    "matrix": (lambda x, w: ours.conv2d(x, w, stride=2), (1, 2, 4, 5), (3, 2, 2, 2)),
    "stft": (lambda x, w: ours.irfft(ours.stft(x, 4, 2, window=w) ** 2), (2, 9), (4,)),
}


@pytest.fixture(params=FUNCTIONS)
def case(request, tensor):
    function, *shapes = FUNCTIONS[request.param]
    return function, [tensor(shape, seed=seed) for seed, shape in enumerate(shapes)]


def test_gradients_in_both_modes(case):
    function, inputs = case
    assert torch.autograd.gradcheck(
        function, inputs, check_forward_ad=True, check_batched_grad=False, fast_mode=True
    )
    assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.parametrize("dims", [(0, 0), (1, None), (None, 1)])
def test_vmap_and_gradients_for_each_item(case, dims):
    function, inputs = case
    gradient = torch.func.grad(lambda *each: function(*each).square().sum(), argnums=(0, 1))
    items = [
        [each if dim is None else each * factor for each, dim in zip(inputs, dims, strict=True)]
        for factor in (1, -2, 3)
    ]
    stacked = [
        each[0] if dim is None else torch.stack(each, dim) for *each, dim in zip(*items, dims, strict=True)
    ]
    torch.testing.assert_close(
        torch.vmap(function, dims)(*stacked), torch.stack([function(*item) for item in items])
    )
    expected = [torch.stack(each) for each in zip(*(gradient(*item) for item in items), strict=True)]
    torch.testing.assert_close(list(torch.vmap(gradient, dims)(*stacked)), expected)


def test_jacobians_agree(case):
    function, inputs = case
    torch.testing.assert_close(
        *(each(function, argnums=1)(*inputs) for each in (torch.func.jacfwd, torch.func.jacrev))
    )


@pytest.mark.parametrize("dynamic", [False, True])
def test_whole_graphs_compile(case, dynamic):
    function, inputs = case
    torch.compiler.reset()
    backend = "inductor" if inputs[0].is_cuda and not dynamic else "aot_eager"
    compiled = torch.compile(function, fullgraph=True, dynamic=dynamic, backend=backend)
    for x in (inputs[0], torch.cat([inputs[0], -inputs[0]], -1).detach().requires_grad_()):
        assert_alike(compiled(x, inputs[1]), function(x, inputs[1]), [x, inputs[1]])


def test_export(case):
    function, inputs = case

    class Module(torch.nn.Module):
        def forward(self, x, h):
            return function(x, h)

    file = io.BytesIO()
    torch.export.save(torch.export.export(Module(), tuple(inputs)), file)
    exported = torch.export.load(file).module()
    others = [(2 * each).detach().requires_grad_() for each in inputs]
    assert "gpuconv" in exported.code
    assert_alike(exported(*others), function(*others), others)


def test_a_cuda_graph_holds_both_passes(case):
    function, inputs = case
    if not inputs[0].is_cuda:
        pytest.skip("graphs need a GPU")
    graphed = torch.cuda.make_graphed_callables(
        function, tuple(each.detach().clone().requires_grad_() for each in inputs)
    )
    others = [(2 * each).detach().requires_grad_() for each in inputs]
    assert_alike(graphed(*others), function(*others), others)


def test_opcheck(tensor):
    x, h, y = tensor((2, 3, 6)), tensor((1, 3, 2), seed=1), tensor((2, 3, 6), seed=2)
    form = ([-1], "causal", "", False, [1], [1], [0, 0])
    layer = ([-1], "layer", "", False, [2], [1], [1, 1])
    for op, arguments in [
        ("convolve", (x, h, y, y, None, *form)),
        ("convolve", (x, h, None, None, tensor((1, 3, 1)), *layer)),
        ("convolve_adjoint", (x, y, "kernel", [1, 3, 2], torch.float64, *form)),
        ("rfft", (x, tensor((1, 1, 6)), 8, 0.5)),
        ("irfft", (tensor((2, 5), "complex128"), 8, 1.0)),
    ]:
        assert set(torch.library.opcheck(getattr(torch.ops.gpuconv, op), arguments).values()) == {"SUCCESS"}


def test_modes_and_the_profiler_see_the_operators_that_plain_calls_skip(tensor):
    seen = []

    class Dispatch(importlib.import_module("torch.utils._python_dispatch").TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.append(str(function))
            return function(*args, **kwargs or {})

    x, h = tensor((2, 3, 6)), tensor((3, 2), seed=1)

    def both_ways():
        y = ours.convolve(x, h, axes=-1)
        return y, *torch.autograd.grad(y.square().sum(), (x, h))

    plain = both_ways()
    with Dispatch():
        torch.testing.assert_close(both_ways(), plain, rtol=0, atol=0)
    assert seen.count("gpuconv.convolve.default") == 1
    assert seen.count("gpuconv.convolve_adjoint.default") == 2
    with torch.autograd.profiler.profile() as profile:
        both_ways()
    assert "gpuconv::convolve_adjoint" in {event.name for event in profile.function_events}


def test_autocast(tensor):
    x, weight = tensor((1, 2, 9), "float32"), tensor((2, 1, 3), "float32", 1)
    with torch.autocast(x.device.type, torch.bfloat16):
        actual, expected = (module.conv1d(x.bfloat16(), weight, groups=2) for module in (ours, functional))
        direct = torch.ops.gpuconv.convolve(x, x, None, None, None, [-1], "same", "", False, [1], [1], [0, 0])
        assert ours.convolve(x.double(), weight[:, 0].double(), axes=-1).dtype == torch.float64
    assert actual.dtype == direct.dtype == torch.bfloat16
    assert_alike(actual, expected, [x, weight], 3e-2)
