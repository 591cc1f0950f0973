// Five element-wise kernels in a row. Prints the median seconds when they all work in place, and
// when each writes an array of its own, for the length on the command line.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

template <class F> __global__ void map(size_t n, const float *x, float *y, F f) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i < n) y[i] = f(x[i]);
}

static double measure(size_t n, const std::vector<float *> &a) {
    const unsigned blocks = (n + 255) / 256;
    std::vector<double> times;
    for (int round = 0; round < 21; round++) {
        auto start = std::chrono::steady_clock::now();
        map<<<blocks, 256>>>(n, a[0], a[1], [] __device__(float x) { return x * 0.5f; });
        map<<<blocks, 256>>>(n, a[1], a[2], [] __device__(float x) { return x - 0.25f; });
        map<<<blocks, 256>>>(n, a[2], a[3], [] __device__(float x) { return fabsf(x); });
        map<<<blocks, 256>>>(n, a[3], a[4], [] __device__(float x) { return x * x; });
        map<<<blocks, 256>>>(n, a[4], a[5], [] __device__(float x) { return fminf(x + 0.5f, 1.0f); });
        if (cudaDeviceSynchronize() != cudaSuccess) std::exit(1);
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

int main(int, char **arguments) {
    const size_t n = std::strtoull(arguments[1], nullptr, 10);
    std::vector<float> x(n);
    unsigned state = 1;
    for (float &value : x) value = float((state = state * 1664525u + 1013904223u) >> 8) / (1 << 24);
    std::vector<float *> arrays(6);
    for (float *&array : arrays) {
        if (cudaMalloc(&array, n * sizeof(float)) != cudaSuccess) return 1;
    }
    cudaMemcpy(arrays[0], x.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    const double apart = measure(n, arrays);
    std::printf("%.9f %.9f\n", measure(n, std::vector<float *>(6, arrays[0])), apart);
}
