"""Kernels of one block, for tests."""


def kernel(arguments: str, body: str, threads: int = 1) -> str:
    """In `body`, %t is the thread's number."""
    return f"""gpu.module @m {{ gpu.func @k({arguments}) kernel
      attributes {{known_block_size = array<i32: {threads}, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
        %t = gpu.thread_id x
        {body}
        gpu.return
      }} }}"""
