// Saxpy on vectors in ordinary host memory, as a CUDA program would do it with its device buffers
// allocated beforehand. Prints the median seconds for each length on the command line.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void must(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

__global__ void saxpy(size_t n, float a, const float *x, float *y) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

static double measure(size_t n) {
    const float a = 1.5f;
    const size_t bytes = n * sizeof(float);
    std::vector<float> x(n), y(n);
    unsigned state = 1;
    auto random = [&] { return float((state = state * 1664525u + 1013904223u) >> 8) / (1 << 24); };
    std::generate(x.begin(), x.end(), random);
    std::generate(y.begin(), y.end(), random);
    const std::vector<float> before = y;
    float *device_x, *device_y;
    must(cudaMalloc(&device_x, bytes));
    must(cudaMalloc(&device_y, bytes));

    std::vector<double> times;
    for (int round = 0; round < (n > (1 << 25) ? 5 : 51); round++) {
        auto start = std::chrono::steady_clock::now();
        must(cudaMemcpy(device_x, x.data(), bytes, cudaMemcpyHostToDevice));
        must(cudaMemcpy(device_y, y.data(), bytes, cudaMemcpyHostToDevice));
        saxpy<<<(n + 255) / 256, 256>>>(n, a, device_x, device_y);
        must(cudaMemcpy(y.data(), device_y, bytes, cudaMemcpyDeviceToHost));
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        for (size_t i = 0; round == 0 && i < n; i++) {
            if (std::fabs(y[i] - (before[i] + a * x[i])) > 1e-6f) {
                std::fprintf(stderr, "element %zu is wrong\n", i);
                std::exit(1);
            }
        }
    }
    must(cudaFree(device_x));
    must(cudaFree(device_y));
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

int main(int count, char **arguments) {
    for (int k = 1; k < count; k++) std::printf("%.9f\n", measure(std::strtoull(arguments[k], nullptr, 10)));
}
