"""Importing this registers the ops in `torch.ops.swz`, which a saved model may need."""

import swz._torch_permute  # noqa: F401
