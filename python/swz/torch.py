"""Importing this registers `torch.ops.swz.permute`, which a saved model needs. Any call of `swz.permute` does so too."""

import swz._torch  # noqa: F401
