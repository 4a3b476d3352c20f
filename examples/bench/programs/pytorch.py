"""Times one PyTorch operation on request.

Arguments: the GPU's name, the job, its size, and how often to repeat it.
Each line on standard input asks for one timing, which is printed in seconds.
"""

import sys
import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found]


def make_job(name: str, size: int) -> Callable[[], object]:
    if name == "matmul":
        # True float32, like the other contenders.
        torch.backends.cuda.matmul.allow_tf32 = False
        a, b = torch.rand(size, size), torch.rand(size, size)
        return lambda: a @ b
    if name == "sum":
        floats = torch.rand(size)
        return lambda: floats.sum()
    words = torch.randint(-(2**31), 2**31 - 1, (size,), dtype=torch.int32)
    jobs: dict[str, Callable[[], object]] = {
        "cumsum": lambda: words.cumsum(0, dtype=torch.int32),
        "sort": lambda: words.sort(),
    }
    return jobs[name]


def main(gpu: str, name: str, size: str, repeats: str) -> None:
    gpus = [torch.cuda.get_device_name(i) for i in range(torch.cuda.device_count())]
    if gpu not in gpus:
        sys.exit(f"it cannot use {gpu}")
    torch.cuda.set_device(gpus.index(gpu))
    torch.set_default_device("cuda")
    job = make_job(name, int(size))
    for _request in sys.stdin:
        job()
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(int(repeats)):
            job()
        torch.cuda.synchronize()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
