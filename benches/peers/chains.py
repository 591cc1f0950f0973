# Prints the median seconds that PyTorch takes for 10,000 launches of 256 items.
import statistics
import time

import torch

x, y = torch.ones(256, device="cuda"), torch.zeros(256, device="cuda")
times = []
for _ in range(9):
    start = time.perf_counter()
    for _ in range(10_000):
        y.add_(x)
    torch.cuda.synchronize()
    times.append(time.perf_counter() - start)
assert y[0].item() == 90_000
print(statistics.median(times))
