"""Normalization as a model's first layer. This file needs only PyTorch."""

from typing import Any, Optional, Sequence

import torch

MEAN: Sequence[float] = []
STD: Sequence[float] = []
SCALE = 1.0
CLIP: Optional[Sequence[float]] = None


class Normalization(torch.nn.Module):
    """Computes (x - mean) / std for each channel. The numbers are buffers, so they are saved with the model.

    Integers, such as uint8 pixels, are divided by `scale` first. Floats must be divided already, as ToTensor() gives
    them; `floats=False` refuses them. `channel_axis` is -3 for (N, C, H, W), -4 for (N, C, D, H, W) and -1 for
    channels last.
    """

    def __init__(
        self,
        mean: Sequence[float] = MEAN,
        std: Sequence[float] = STD,
        scale: float = SCALE,
        clip: Optional[Sequence[float]] = CLIP,
        *,
        channel_axis: int = -3,
        floats: bool = True,
    ) -> None:
        super().__init__()
        if len(mean) != len(std) or not all(each > 0 for each in std):
            raise ValueError("Normalization needs a std above 0 for each mean")
        self.channel_axis = channel_axis
        self.floats = floats
        for name, value in {"mean": mean, "std": std, "pixel_scale": scale, "clip": clip}.items():
            self.register_buffer(name, None if value is None else torch.tensor(value, dtype=torch.float32))
        self.register_buffer("output_type", torch.zeros(()))  # Only this one follows half() and to(dtype).

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not torch.jit.is_tracing():
            if self.mean.size(0) == 0:
                raise ValueError("Normalization has no numbers yet; adapt it, or load a state dict")
            if x.size(self.channel_axis) != self.mean.size(0):
                raise ValueError(f"expected {self.mean.size(0)} channels on axis {self.channel_axis}: see channel_axis")
        if not x.is_floating_point():
            x = x.float() / self.pixel_scale
        elif not self.floats:
            raise TypeError("this model normalizes by itself, and takes integer pixels: use PILToTensor()")
        elif x.dtype != torch.float64:
            x = x.float()
        if self.clip is not None:
            x = torch.clamp(x, self.clip[0], self.clip[1])
        shape = [1] * x.dim()
        shape[self.channel_axis] = -1
        return ((x - self.mean.view(shape)) / self.std.view(shape)).to(self.output_type.dtype)

    def _apply(self, fn: Any, *args: Any, **kwargs: Any) -> "Normalization":
        # float16 ends at 65504, and keeps three digits.
        for name, before in self.named_buffers():
            after = fn(before)
            is_rounded = after.dtype != before.dtype and name != "output_type"
            setattr(self, name, before.to(after.device) if is_rounded else after)
        return self

    def _load_from_state_dict(self, state: Any, prefix: str, *args: Any, **kwargs: Any) -> None:
        # The saved layer decides how many channels there are, and whether to clip.
        if prefix + "mean" in state:
            for name in ("mean", "std", "clip"):
                saved = state.get(prefix + name)
                if saved is not None or name == "clip":
                    setattr(self, name, None if saved is None else self.pixel_scale.new_ones(saved.shape))
        super()._load_from_state_dict(state, prefix, *args, **kwargs)
