from collections.abc import Callable, Iterable, Mapping
from typing import Self

from . import _core
from ._convolution import Convolution, formula_setting
from ._entry import entry_point
from ._fft import Fft
from ._kernels import Setting
from ._operations import Tap
from ._plan import Plan
from ._pointwise import Pointwise
from ._types import AnyArray, ArrayT, Like
from .expr import Value


class Chain(Plan):
    """Several plans that run as one program, any number of times over.

    The last pass of one link and the first of the next share a launch where they can, which saves a trip
    through memory. The links share their arrays and parameters by name. Each starts with the taps that its
    plan has now.

    >>> blur = Convolution(5, 3, mode="same").set_kernel([1, 1, 1])
    >>> Chain([blur, Pointwise(5, on_store=ops.scale(2))]).apply([0, 0, 1, 0, 0], repeats=2)
    array([ 4.,  8., 12.,  8.,  4.], dtype=float32)
    """

    _takes_strides = False

    @entry_point
    def __init__(self, links: Iterable[Convolution | Fft | Pointwise]) -> None:
        self._links = tuple(links)
        self._keep({"links": self._links})
        if not self._links or not all(
            isinstance(link, Convolution | Fft | Pointwise) for link in self._links
        ):
            raise TypeError("a chain takes one or more plans: each a Convolution, an Fft or a Pointwise")
        first, last = self._links[0], self._links[-1]
        if any(link._device is not first._device and link.device != first.device for link in self._links):
            raise ValueError(f"the links are on several devices: {[link.device for link in self._links]}")

        self._device = first._device
        self._dense = _core.Plan.chain(self._device, [link._spec for link in self._links])
        self.input_shape, self.input_dtype, self._input_parts = (
            first.input_shape,
            first.input_dtype,
            first._input_parts,
        )
        self.output_shape, self.output_dtype, self._output_parts = (
            last.output_shape,
            last.output_dtype,
            last._output_parts,
        )
        self._settings: dict[int, Setting] = {}
        for number, link in enumerate(self._links):
            self._needs.add(link._needs)
            if isinstance(link, Convolution) and link._kernel.setting is not None:
                self._set(number, link._kernel.setting.settled())

    def _text_for(self, target: str, *, is_source: bool) -> str:
        return _core.text_for(target, [link._spec for link in self._links], is_source)

    def _set(self, link: int, setting: Setting) -> None:
        setting.give_to(self._dense, link)
        self._settings[link] = setting

    @entry_point
    def set_kernel(self, link: int, taps: AnyArray) -> Self:
        """Sets the taps of one link, counted from 0, and not those of its plan. Returns the chain.

        >>> Chain([Convolution(2, 1)]).set_kernel(0, [3]).apply([1, 2], repeats=2)
        array([ 9., 18.], dtype=float32)
        """
        link, plan = self._convolution_at(link)
        self._set(link, plan._taps_setting(taps))
        return self

    @entry_point
    def generate_kernel(
        self,
        link: int,
        formula: Callable[[Tap], Value],
        *,
        arrays: Mapping[str, AnyArray] | None = None,
        parameters: Mapping[str, complex] | None = None,
    ) -> Self:
        """Sets the taps of one link from a formula, as `Convolution.generate_kernel` does. Returns the chain.

        >>> Chain([Convolution(1, 2)]).generate_kernel(0, lambda t: 5 - t.lag(0)).apply([1])
        array([5., 4.], dtype=float32)
        """
        self._set(self._convolution_at(link)[0], formula_setting(formula, arrays or {}, parameters))
        return self

    def _convolution_at(self, link: int) -> tuple[int, Convolution]:
        """The link's number counted from the start, and its plan."""
        link = range(len(self._links))[link]
        if not isinstance(plan := self._links[link], Convolution):
            raise ValueError(f"link {link} is no convolution, so it takes no taps")
        return link, plan

    @entry_point
    def apply(  # type: ignore[override]
        self,
        x: Like[ArrayT] | None,
        out: ArrayT | None = None,
        *,
        arrays: Mapping[str, AnyArray] | None = None,
        parameters: Mapping[str, complex] | None = None,
        repeats: int = 1,
    ) -> ArrayT:
        """Runs the links in order, `repeats` times, each time on the last result. `out` may be `x` itself.

        >>> u = np.ones(2, "float32")
        >>> Chain([Pointwise(2, on_store=lambda s: s.value() + s.repeat())]).apply(u, u, repeats=4)
        array([7., 7.], dtype=float32)
        """
        call = _core.Call()
        call.repeats(repeats)
        return self._run(x, out, arrays or {}, parameters, call, self.input_shape, self.output_shape)

    def __getstate__(self) -> dict[int, Setting]:
        return {link: setting.on_host() for link, setting in self._settings.items()}

    def __setstate__(self, settings: dict[int, Setting]) -> None:
        for link, setting in settings.items():
            self._set(link, setting)
