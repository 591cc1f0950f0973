# Prints the seconds for a mean squared error at each size given, and then for matrix products.
import statistics
import sys
import time

import torch


def seconds(work):
    times, repeats = [], 1
    while len(times) < 9:
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        torch.cuda.synchronize()
        taken = time.perf_counter() - start
        if taken < 0.01 or repeats == 1:
            repeats *= 2
        else:
            times.append(taken / repeats)
    return statistics.median(times)


sizes, sides = ([int(n) for n in argument.split(",")] for argument in sys.argv[1:])
torch.backends.cuda.matmul.allow_tf32 = False
for n in sizes:
    a, b = torch.rand(2, n, device="cuda")
    print(seconds(lambda: ((a - b) ** 2).mean().item()))
for n in sides:
    a, b, c = torch.rand(3, n, n, device="cuda")
    print(seconds(lambda: torch.mm(a, b, out=c)))
