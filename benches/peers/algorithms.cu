// For each size given, prints the seconds and the bytes of extra memory that CUB takes for each
// algorithm, in the order of `algorithms.rs`.
#include <cub/cub.cuh>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void fill(uint32_t *keys, float *values, size_t n) {
    for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        const uint64_t x = (i + 1) * 0x9e3779b97f4a7c15ull;
        keys[i] = (x ^ x >> 32) * 0xd6e8feb86659fd93ull >> 32;
        values[i] = (keys[i] >> 8) / 16777216.0f;
    }
}

template <class T> T *room(size_t n) {
    T *memory;
    if (cudaMalloc(&memory, n * sizeof(T)) != cudaSuccess) std::exit(1);
    return memory;
}

// `result` is read back after each run, if there is one.
template <class F> void time(const void *result, F run) {
    size_t bytes = 0;
    run(nullptr, bytes);
    void *spare = room<char>(bytes + 1);
    std::vector<double> times;
    for (int repeats = 1; times.size() < 9;) {
        const auto start = std::chrono::steady_clock::now();
        for (int k = 0; k < repeats; k++) {
            uint32_t value;
            run(spare, bytes);
            if (result) cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost);
        }
        if (cudaDeviceSynchronize() != cudaSuccess) std::exit(1);
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        if (seconds < 0.01) repeats *= 2;
        else times.push_back(seconds / repeats);
    }
    std::sort(times.begin(), times.end());
    std::printf("%.9f %zu\n", times[times.size() / 2], bytes);
    cudaFree(spare);
}

struct IsOdd {
    __device__ bool operator()(uint32_t key) const { return key & 1; }
};
struct IsLess {
    __device__ bool operator()(uint32_t a, uint32_t b) const { return a < b; }
};

int main(int count, char **arguments) {
    for (int k = 1; k < count; k++) {
        const int n = std::atoi(arguments[k]);
        auto keys = room<uint32_t>(n), out = room<uint32_t>(n);
        auto values = room<float>(n), moved = room<float>(n);
        auto total = room<int>(1);
        fill<<<4096, 256>>>(keys, values, n);
        using namespace cub;
        time(moved, [&](void *p, size_t &b) { DeviceReduce::Sum(p, b, values, moved, n); });
        time(nullptr, [&](void *p, size_t &b) { DeviceScan::InclusiveSum(p, b, moved, moved, n); });
        time(nullptr, [&](void *p, size_t &b) { DeviceRadixSort::SortKeys(p, b, keys, out, n); });
        time(nullptr, [&](void *p, size_t &b) { DeviceRadixSort::SortPairs(p, b, keys, out, values, moved, n); });
        time(nullptr, [&](void *p, size_t &b) { DeviceMergeSort::StableSortKeysCopy(p, b, keys, out, n, IsLess()); });
        time(total, [&](void *p, size_t &b) { DeviceSelect::If(p, b, keys, out, total, n, IsOdd()); });
        for (void *memory : {(void *)keys, (void *)out, (void *)values, (void *)moved}) cudaFree(memory);
    }
}
