from collections.abc import Mapping

from . import _core
from ._entry import entry_point
from ._operations import Bin, Operation, Sample
from ._plan import Plan, set_choices
from ._types import Basis, DType, Effort, Integers, integers, type_name


def _spectrum_type(samples: str, is_fourier: bool) -> str:
    is_double = samples in ("float64", "complex128", "int32", "uint32", "int64")
    if is_fourier:
        return "complex128" if is_double else "complex64"
    return "float64" if is_double else "float32"


class Fft(Plan):
    """A transform planned and compiled for one device: `Fft(shape, "complex64").apply(x)`.

    `shape` and `dtype` are those of the samples, in both directions, and real ones have half a spectrum. The
    options are those of the C++ `FftSpec`.
    """

    @entry_point
    def __init__(
        self,
        shape: Integers,
        dtype: DType = "complex64",
        *,
        inverse: bool = False,
        axes: Integers | None = None,
        basis: Basis | Mapping[int, Basis] = "fourier",
        transform_length: Mapping[int, int] | None = None,
        variable: Integers | None = None,
        ragged: bool = False,
        scale: float | None = None,
        orthonormal: bool = False,
        input_dtype: DType = None,
        output_dtype: DType = None,
        on_load: Operation[Sample] | None = None,
        on_spectrum: Operation[Bin] | None = None,
        on_store: Operation[Sample] | None = None,
        effort: Effort = "estimate",
        workspace_limit: int | None = None,
        device: str | None = None,
    ) -> None:
        spec = _core.FftSpec(type_name(dtype), integers(shape))
        set_choices(spec.basis, "basis", basis, Basis)

        samples = type_name(dtype)
        is_fourier = set(basis.values() if isinstance(basis, Mapping) else [basis]) <= {"fourier"}
        default = samples if not inverse else _spectrum_type(samples, is_fourier)
        self.input_dtype = type_name(default if input_dtype is None else input_dtype)
        spec.input_type(self.input_dtype)
        if inverse:
            spec.inverse()
        if scale is not None:
            spec.scale(scale)
        if orthonormal:
            spec.orthonormal()

        super().__init__(
            spec,
            axes=axes,
            transform_length=transform_length,
            variable=variable,
            ragged=ragged,
            output_dtype=output_dtype,
            on_load=on_load,
            on_spectrum=on_spectrum,
            on_store=on_store,
            effort=effort,
            workspace_limit=workspace_limit,
            device=device,
        )
        self.input_shape = tuple(spec.input_shape())
