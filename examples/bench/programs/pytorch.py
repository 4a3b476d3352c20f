"""Times PyTorch's matrix product, which is cuBLAS, on request.

Arguments: the GPU's name, the matrices' size, and how often to repeat the product.
Each line on standard input asks for one timing, which is printed in seconds.
"""

import sys
import time

import torch  # type: ignore[import-not-found]


def main(gpu: str, size: str, repeats: str) -> None:
    gpus = [torch.cuda.get_device_name(i) for i in range(torch.cuda.device_count())]
    if gpu not in gpus:
        sys.exit(f"it cannot use {gpu}")
    torch.cuda.set_device(gpus.index(gpu))
    torch.set_default_device("cuda")
    # True float32, like the other contenders.
    torch.backends.cuda.matmul.allow_tf32 = False
    a, b = torch.rand(2, int(size), int(size))
    for _request in sys.stdin:
        torch.matmul(a, b)
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(int(repeats)):
            torch.matmul(a, b)
        torch.cuda.synchronize()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
