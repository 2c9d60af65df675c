"""Builds the extension, with its remedies if the argument is "repaired", and counts each function's wrong results."""

import pathlib
import sys
from collections.abc import Callable

import torch
from torch.utils.cpp_extension import load

RUNS = 100


def count_wrong(is_right: Callable[[torch.Tensor], bool]) -> int:
    busy = torch.rand(4096, 4096, device="cuda")
    wrong = 0
    for run in range(RUNS + 1):
        x = torch.full((1 << 22,), float(run + 1), device="cuda")
        torch.cuda.synchronize()
        busy @ busy  # the layer before, which the current stream is still working on
        wrong += not is_right(x) and run > 0
    return wrong


def main() -> None:
    repaired = sys.argv[1:] == ["repaired"]
    extension = load(
        "repaired" if repaired else "racy",
        [str(pathlib.Path(__file__).with_name("extension.cu"))],
        extra_cuda_cflags=["-O2"] + ["-DREPAIRED"] * repaired,
    )
    print("ones_plus", count_wrong(lambda x: extension.ones_plus(x).equal(x + 1)))
    print("twice", count_wrong(lambda x: extension.twice(x).equal(x * 2)))
    print("last", count_wrong(lambda x: extension.last(x) == x[-1].item()))


if __name__ == "__main__":
    main()
