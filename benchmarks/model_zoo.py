"""Five kinds of network with random weights. Each makes its transposed copies with the function that it is given."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

# It takes a tensor, `dims` and optionally `copy`, as swz.permute does.
Permute = Callable[..., Tensor]
# A base class that mypy accepts whether or not PyTorch is installed.
Module: Any = nn.Module


def make_mlp(width: int, hidden: int) -> Any:
    return nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width))


class Stack(Module):  # type: ignore[misc]
    """Layers in sequence. Those of this file get the function too."""

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)

    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        for layer in self.layers:
            x = layer(x, permute) if isinstance(layer, Layer) else layer(x)
        return x


class Layer(Module):  # type: ignore[misc]
    pass


class ChannelsLast(Layer):
    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        return permute(x, (0, 2, 3, 1))


class SwinBlock(Layer):
    """Attention in windows of 7x7, with heads of 32. A shifted block has no mask."""

    def __init__(self, width: int, shift: int) -> None:
        super().__init__()
        self.shift, self.bias = shift, nn.Parameter(torch.randn(width // 32, 49, 49))
        self.norm, self.qkv, self.out = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), make_mlp(width, 4 * width))

    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        batch, side, _, width = x.shape
        y, count = self.norm(x), side // 7
        y = y.roll((-self.shift, -self.shift), (1, 2)) if self.shift else y
        # With one window no element moves, and PyTorch makes no copy.
        y = permute(y.view(batch, count, 7, count, 7, width), (0, 1, 3, 2, 4, 5), copy=count > 1)
        q, k, v = permute(self.qkv(y).view(-1, 49, 3, width // 32, 32), (2, 0, 3, 1, 4)).unbind()
        y = (q * 32**-0.5 @ k.mT + self.bias).softmax(-1) @ v
        y = self.out(permute(y, (0, 2, 1, 3)).view(batch, count, count, 7, 7, width))
        y = permute(y, (0, 1, 3, 2, 4, 5), copy=count > 1).view(x.shape)
        x = x + (y.roll((self.shift, self.shift), (1, 2)) if self.shift else y)
        return x + self.mlp(x)


class MergePatches(Layer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.reduce = nn.Sequential(nn.LayerNorm(4 * width), nn.Linear(4 * width, 2 * width, bias=False))

    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        batch, side, _, width = x.shape
        return self.reduce(permute(x.view(batch, side // 2, 2, side // 2, 2, width), (0, 1, 3, 4, 2, 5)).flatten(3))


def make_swin(is_shallow: bool) -> Stack:
    layers: list[Any] = [nn.Conv2d(3, 96, 4, 4), ChannelsLast(), nn.LayerNorm(96)]
    for stage, depth in enumerate((1, 1) if is_shallow else (2, 2, 6, 2)):
        layers += [MergePatches(48 << stage)] if stage else []
        layers += [SwinBlock(96 << stage, 3 if block % 2 and stage < 3 else 0) for block in range(depth)]
    return Stack(*layers)


def make_conv(inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1) -> list[Any]:
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return [conv, nn.BatchNorm2d(outputs), *([nn.ReLU()] if groups == 1 else [])]


class ShuffleUnit(Layer):
    """A unit that widens also halves the image."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half, self.widens = outputs // 2, inputs != outputs
        first = make_conv(inputs if self.widens else half, half)
        self.right = nn.Sequential(*first, *make_conv(half, half, 3, 1 + self.widens, half), *make_conv(half, half))
        if self.widens:
            self.left = nn.Sequential(*make_conv(inputs, inputs, 3, 2, inputs), *make_conv(inputs, half))

    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        left, right = (self.left(x), x) if self.widens else x.chunk(2, 1)
        return permute(torch.cat([left, self.right(right)], 1).unflatten(1, (2, -1)), (0, 2, 1, 3, 4)).flatten(1, 2)


def make_shufflenet(is_shallow: bool) -> Stack:
    widths = [24, 116, 116] if is_shallow else [24, *[116] * 4, *[232] * 8, *[464] * 4]
    return Stack(*make_conv(3, 24, 3, 2), nn.MaxPool2d(3, 2, 1), *map(ShuffleUnit, widths, widths[1:]))


class LlamaBlock(Layer):
    """16 heads of 128, with rotary positions, for 512 tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.q, self.k, self.v, self.out = (nn.Linear(2048, 2048, bias=False) for _ in range(4))
        self.gate, self.up, self.down = (
            nn.Linear(*sizes, bias=False) for sizes in ((2048, 5632), (2048, 5632), (5632, 2048))
        )
        self.first_norm, self.second_norm = nn.RMSNorm(2048), nn.RMSNorm(2048)
        angles = torch.arange(512)[:, None] * 1e4 ** (-torch.arange(64).repeat(2) / 64)
        self.register_buffer("cos", angles.cos())
        self.register_buffer("sin", angles.sin())

    def rotate(self, x: Tensor) -> Tensor:
        return x * self.cos + torch.cat([-x[..., 64:], x[..., :64]], -1) * self.sin

    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        y = self.first_norm(x)
        q, k, v = (permute(linear(y).unflatten(2, (16, 128)), (0, 2, 1, 3)) for linear in (self.q, self.k, self.v))
        y = functional.scaled_dot_product_attention(self.rotate(q), self.rotate(k), v, is_causal=True)
        x = x + self.out(permute(y, (0, 2, 1, 3)).flatten(2))
        y = self.second_norm(x)
        return x + self.down(functional.silu(self.gate(y)) * self.up(y))


def make_llama(is_shallow: bool) -> Stack:
    return Stack(*(LlamaBlock() for _ in range(1 if is_shallow else 8)))


class Residual(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(64, 64, 3, padding=1), nn.ReLU(), nn.Conv2d(64, 64, 3, padding=1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


class Upsample(Layer):
    """A convolution and a pixel shuffle, which doubles each side."""

    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(64, 256, 3, padding=1)

    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        batch, channels, height, width = x.shape
        y = permute(self.conv(x).unflatten(1, (channels, 2, 2)), (0, 1, 4, 2, 5, 3))
        return y.view(batch, channels, 2 * height, 2 * width)


def make_edsr(is_shallow: bool) -> Stack:
    blocks = (Residual() for _ in range(1 if is_shallow else 16))
    return Stack(nn.Conv2d(3, 64, 3, padding=1), *blocks, Upsample(), Upsample(), nn.Conv2d(64, 3, 3, padding=1))


class MixerBlock(Layer):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.tokens = nn.LayerNorm(768), make_mlp(196, 384)
        self.channels = nn.Sequential(nn.LayerNorm(768), make_mlp(768, 3072))

    def forward(self, x: Tensor, permute: Permute) -> Tensor:
        x = x + permute(self.tokens(permute(self.norm(x), (0, 2, 1))), (0, 2, 1))
        return x + self.channels(x)


def make_mixer(is_shallow: bool) -> Stack:
    blocks = (MixerBlock() for _ in range(2 if is_shallow else 12))
    return Stack(nn.Conv2d(3, 768, 16, 16), ChannelsLast(), nn.Flatten(1, 2), *blocks)


class Network(NamedTuple):
    make: Callable[[bool], Stack]
    # Of one item of the input.
    shape: tuple[int, ...]
    batches: tuple[int, int]


NETWORKS = {
    "Swin-T": Network(make_swin, (3, 224, 224), (2, 128)),
    "ShuffleNet": Network(make_shufflenet, (3, 224, 224), (2, 256)),
    "Llama": Network(make_llama, (512, 2048), (1, 16)),
    "EDSR": Network(make_edsr, (3, 96, 96), (1, 32)),
    "Mixer": Network(make_mixer, (3, 224, 224), (2, 128)),
}
