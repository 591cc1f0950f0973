// The suite's loops as a CUDA textbook has them: one thread for each output, and nvcc's default
// floating point. Given a name and a size, prints the seconds with the best block shape, and the
// sum of the output.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

static void must(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

// The same as in `data.rs`.
__host__ __device__ uint32_t noise(size_t i, uint32_t seed) {
    uint64_t x = (i + 1 + (uint64_t(seed) << 40)) * 0x9e3779b97f4a7c15ull;
    return (x ^ x >> 32) * 0xd6e8feb86659fd93ull >> 32;
}

template <class T, class F> __global__ void fill(T *out, size_t n, F make) {
    for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) out[i] = make(i);
}

template <class T, class F> T *made(size_t n, F make) {
    T *out;
    must(cudaMalloc(&out, n * sizeof(T)));
    fill<<<4096, 256>>>(out, n, make);
    return out;
}

template <class T> T *below(size_t n, uint32_t seed, uint32_t end) {
    return made<T>(n, [=] __device__(size_t i) { return T(noise(i, seed) % end); });
}

float *floats(size_t n, uint32_t seed) {
    return made<float>(n, [=] __device__(size_t i) { return (noise(i, seed) >> 8) / 16777216.0f; });
}

template <class T> T *zeros(size_t n) { return below<T>(n, 0, 1); }

template <class T> __global__ void add_up(const T *values, size_t n, double *total) {
    double sum = 0;
    for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) sum += values[i];
    atomicAdd(total, sum);
}

template <class T, class... Parameters, class... Arguments>
void run(int rows, int cols, T *out, size_t len, void (*kernel)(Parameters...), Arguments... arguments) {
    std::vector<dim3> blocks = {32, 64, 128, 256, 512, 1024};
    if (rows > 1) blocks = {{128, 1}, {256, 1}, {64, 4}, {32, 4}, {32, 8}, {32, 16}, {32, 32}, {16, 16}, {16, 8}, {8, 8}, {8, 32}, {4, 64}};
    cudaEvent_t start, end;
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&end));
    double *total = zeros<double>(1), sum;
    float best = 1e30f;
    for (dim3 block : blocks) {
        if (rows / block.y >= 65535) continue;
        auto launch = [&] { kernel<<<dim3((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y), block>>>(arguments...); };
        launch();
        if (best == 1e30f) add_up<<<1024, 256>>>(out, len, total);
        float milliseconds;
        for (int repeats = 1;; repeats *= 8) {
            must(cudaEventRecord(start));
            for (int k = 0; k < repeats; k++) launch();
            must(cudaEventRecord(end));
            must(cudaEventSynchronize(end));
            must(cudaEventElapsedTime(&milliseconds, start, end));
            if (milliseconds < 4) continue;
            best = std::min(best, milliseconds / repeats);
            break;
        }
        must(cudaGetLastError());
    }
    must(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost));
    std::printf("%.9f %.17g\n", best / 1000, sum);
}

#define ITEM(n)                                          \
    const int i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i >= (n)) return
#define CELL(rows, cols)                                                                            \
    const int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x; \
    if (r >= (rows) || c >= (cols)) return

__global__ void saxpy(int n, float a, const float *x, float *y) {
    ITEM(n);
    y[i] += a * x[i];
}

__global__ void brighten(int n, const uint8_t *image, uint8_t *out) {
    ITEM(n);
    out[i] = min(image[i] + 40, 255);
}

__global__ void stencil(int n, const float *u, float *out) {
    CELL(n, n);
    const int i = r * n + c;
    if (r == 0 || c == 0 || r == n - 1 || c == n - 1) out[i] = u[i];
    else out[i] = 0.2f * (u[i] + u[i - n] + u[i + n] + u[i - 1] + u[i + 1]);
}

__global__ void convolution(int n, const float *image, const float *weights, float *out) {
    CELL(n, n);
    float sum = 0;
    for (int dy = -3; dy <= 3; dy++)
        for (int dx = -3; dx <= 3; dx++) {
            const int y = min(max(r + dy, 0), n - 1), x = min(max(c + dx, 0), n - 1);
            sum += image[y * n + x] * weights[(dy + 3) * 7 + dx + 3];
        }
    out[r * n + c] = sum;
}

__global__ void life(int n, const uint8_t *cells, uint8_t *out) {
    CELL(n, n);
    const int up = r == 0 ? n - 1 : r - 1, down = r == n - 1 ? 0 : r + 1;
    const int left = c == 0 ? n - 1 : c - 1, right = c == n - 1 ? 0 : c + 1;
    const int around = cells[up * n + left] + cells[up * n + c] + cells[up * n + right] + cells[r * n + left] +
                       cells[r * n + right] + cells[down * n + left] + cells[down * n + c] + cells[down * n + right];
    out[r * n + c] = around == 3 || (around == 2 && cells[r * n + c] == 1);
}

__global__ void transpose(int n, const float *a, float *out) {
    CELL(n, n);
    out[r * n + c] = a[c * n + r];
}

__global__ void matrix_vector(int n, const float *a, const float *x, float *out) {
    ITEM(n);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * x[k];
    out[i] = sum;
}

__global__ void matrix_product(int n, const float *a, const float *b, float *out) {
    CELL(n, n);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[r * n + k] * b[k * n + c];
    out[r * n + c] = sum;
}

__global__ void nbody(int n, const float4 *bodies, float3 *out) {
    ITEM(n);
    const float4 own = bodies[i];
    float3 sum = {0, 0, 0};
    for (int k = 0; k < n; k++) {
        const float4 other = bodies[k];
        const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        const float squared = x * x + y * y + z * z + 0.01f, strength = other.w / (squared * sqrtf(squared));
        sum = {sum.x + x * strength, sum.y + y * strength, sum.z + z * strength};
    }
    out[i] = {fabsf(sum.x), fabsf(sum.y), fabsf(sum.z)};
}

__device__ float normal(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    const float series = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302745f))));
    const float tail = 0.3989423f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

__global__ void black_scholes(int n, const float *spots, const float *strikes, const float *years, float2 *out) {
    ITEM(n);
    const float spot = 5 + 25 * spots[i], strike = 1 + 99 * strikes[i], time = 0.25f + 9.75f * years[i];
    const float spread = 0.3f * sqrtf(time), d = (logf(spot / strike) + 0.065f * time) / spread;
    const float first = normal(d), second = normal(d - spread), discounted = strike * expf(-0.02f * time);
    out[i] = {spot * first - discounted * second, discounted * (1 - second) - spot * (1 - first)};
}

__global__ void mandelbrot(int n, uint32_t limit, uint32_t *out) {
    CELL(n, n);
    const double cx = 3.0 * c / n - 2.0, cy = 3.0 * r / n - 1.5;
    double x = 0, y = 0;
    uint32_t turns = 0;
    while (turns < limit && x * x + y * y <= 4.0) {
        const double next = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next;
        turns++;
    }
    out[r * n + c] = turns;
}

__global__ void sparse(int n, const uint32_t *starts, const uint32_t *columns, const float *values, const float *x, float *out) {
    ITEM(n);
    float sum = 0;
    for (uint32_t k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * x[columns[k]];
    out[i] = sum;
}

__global__ void histogram(int n, const uint8_t *bytes, uint32_t *counts) {
    ITEM(n);
    atomicAdd(&counts[bytes[i]], 1);
}

__global__ void sum(int n, const uint32_t *values, uint32_t *total) {
    ITEM(n);
    atomicAdd(total, values[i]);
}

__global__ void diffusion(int n, const double *u, double *out) {
    CELL(n * n, n);
    const int z = r / n, y = r % n, i = r * n + c;
    if (z == 0 || y == 0 || c == 0 || z == n - 1 || y == n - 1 || c == n - 1) out[i] = 0;
    else out[i] = u[i] + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - 6.0 * u[i]);
}

__global__ void grey(int n, const uchar3 *pixels, uint8_t *out) {
    ITEM(n);
    const uchar3 p = pixels[i];
    out[i] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
}

__global__ void halve(int n, const uint16_t *image, uint16_t *out) {
    CELL(n, n);
    const int i = 2 * r * 2 * n + 2 * c;
    out[r * n + c] = max(max(image[i], image[i + 1]), max(image[i + 2 * n], image[i + 2 * n + 1]));
}

__global__ void filter(int n, int taps, const float *signal, const float *weights, float *out) {
    ITEM(n);
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += signal[i + k] * weights[k];
    out[i] = sum;
}

__global__ void nearest(int n, int centres, const float *points, const float *means, uint32_t *out) {
    ITEM(n);
    float least = 1e30f;
    uint32_t best = 0;
    for (int k = 0; k < centres; k++) {
        float distance = 0;
        for (int d = 0; d < 8; d++) distance += (points[8 * i + d] - means[8 * k + d]) * (points[8 * i + d] - means[8 * k + d]);
        if (distance < least) least = distance, best = k;
    }
    out[i] = best;
}

__global__ void distances(int n, int depth, const float *a, const float *b, float *out) {
    CELL(n, n);
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += fabsf(a[r * depth + k] - b[c * depth + k]);
    out[r * n + c] = sum;
}

int main(int, char **arguments) {
    const std::string name = arguments[1];
    const int n = std::atoi(arguments[2]);
    const size_t square = size_t(n) * n;
    if (name == "saxpy") {
        float *y = floats(n, 2);
        run(1, n, y, n, saxpy, n, 1.5f, floats(n, 1), y);
    } else if (name == "brighten") {
        auto out = zeros<uint8_t>(n);
        run(1, n, out, n, brighten, n, below<uint8_t>(n, 1, 256), out);
    } else if (name == "stencil" || name == "transpose") {
        auto out = zeros<float>(square);
        run(n, n, out, square, name == "stencil" ? stencil : transpose, n, floats(square, 1), out);
    } else if (name == "convolution") {
        auto out = zeros<float>(square);
        run(n, n, out, square, convolution, n, floats(square, 1), floats(49, 2), out);
    } else if (name == "life") {
        auto out = zeros<uint8_t>(square);
        run(n, n, out, square, life, n, below<uint8_t>(square, 1, 2), out);
    } else if (name == "matrix_vector") {
        auto out = zeros<float>(n);
        run(1, n, out, n, matrix_vector, n, floats(square, 1), floats(n, 2), out);
    } else if (name == "matrix_product") {
        auto out = zeros<float>(square);
        run(n, n, out, square, matrix_product, n, floats(square, 1), floats(square, 2), out);
    } else if (name == "nbody") {
        auto out = zeros<float>(3 * n);
        run(1, n, out, 3 * n, nbody, n, (float4 *)floats(4 * n, 1), (float3 *)out);
    } else if (name == "black_scholes") {
        auto out = zeros<float>(2ul * n);
        run(1, n, out, 2ul * n, black_scholes, n, floats(n, 1), floats(n, 2), floats(n, 3), (float2 *)out);
    } else if (name == "mandelbrot") {
        auto out = zeros<uint32_t>(square);
        run(n, n, out, square, mandelbrot, n, 256, out);
    } else if (name == "sparse") {
        std::vector<uint32_t> starts(n + 1);
        for (int i = 0; i < n; i++) starts[i + 1] = starts[i] + 8 + noise(i, 1) % 17;
        auto on_device = zeros<uint32_t>(n + 1);
        must(cudaMemcpy(on_device, starts.data(), 4 * starts.size(), cudaMemcpyHostToDevice));
        auto out = zeros<float>(n);
        run(1, n, out, n, sparse, n, on_device, below<uint32_t>(starts[n], 2, n), floats(starts[n], 3), floats(n, 4), out);
    } else if (name == "histogram") {
        auto out = zeros<uint32_t>(256);
        run(1, n, out, 256, histogram, n, below<uint8_t>(n, 1, 256), out);
    } else if (name == "sum") {
        auto out = zeros<uint32_t>(1);
        run(1, n, out, 1, sum, n, below<uint32_t>(n, 1, 16), out);
    } else if (name == "diffusion") {
        auto out = zeros<double>(square * n);
        auto u = made<double>(square * n, [] __device__(size_t i) { return (noise(i, 1) >> 8) / 16777216.0; });
        run(n * n, n, out, square * n, diffusion, n, u, out);
    } else if (name == "grey") {
        auto out = zeros<uint8_t>(n);
        run(1, n, out, n, grey, n, (uchar3 *)below<uint8_t>(3ul * n, 1, 256), out);
    } else if (name == "halve") {
        auto out = zeros<uint16_t>(square);
        run(n, n, out, square, halve, n, below<uint16_t>(4 * square, 1, 65536), out);
    } else if (name == "filter") {
        auto out = zeros<float>(n);
        run(1, n, out, n, filter, n, 101, floats(n + 100, 1), floats(101, 2), out);
    } else if (name == "nearest") {
        auto out = zeros<uint32_t>(n);
        run(1, n, out, n, nearest, n, 100, floats(8ul * n, 1), floats(800, 2), out);
    } else if (name == "distances") {
        auto out = zeros<float>(square);
        run(n, n, out, square, distances, n, 200, floats(200 * n, 1), floats(200 * n, 2), out);
    } else {
        return 1;
    }
}
