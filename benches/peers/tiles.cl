// The tiled examples as one would write them in OpenCL C, with no bounds checks.
#pragma OPENCL FP_CONTRACT OFF

#define SIDE 16
#define TILE 256

__attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
kernel void matrix_product(int n, global const float *restrict a, global const float *restrict b,
                           global float *restrict c) {
    local float block_a[SIDE][SIDE], block_b[SIDE][SIDE];
    const int row = get_local_id(1), col = get_local_id(0);
    const int y = get_global_id(1), x = get_global_id(0);
    float sum = 0.0f;
    for (int first = 0; first < n; first += SIDE) {
        block_a[row][col] = y < n && first + col < n ? a[y * n + first + col] : 0.0f;
        block_b[row][col] = first + row < n && x < n ? b[(first + row) * n + x] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < SIDE; k++) sum += block_a[row][k] * block_b[k][col];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (y < n && x < n) c[y * n + x] = sum;
}

__attribute__((reqd_work_group_size(TILE, 1, 1)))
kernel void nbody(int n, global const float4 *restrict bodies, global float *restrict accelerations) {
    local float4 others[TILE];
    const int i = get_global_id(0), lane = get_local_id(0);
    const float4 own = i < n ? bodies[i] : 0.0f;
    float3 acceleration = 0.0f;
    for (int first = 0; first < n; first += TILE) {
        others[lane] = first + lane < n ? bodies[first + lane] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            const float4 other = others[k];
            const float3 d = other.xyz - own.xyz;
            const float squared = d.x * d.x + d.y * d.y + d.z * d.z + 0.01f;
            acceleration += d * (other.w / (squared * sqrt(squared)));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n) vstore3(acceleration, i, accelerations);
}

__attribute__((reqd_work_group_size(TILE, 1, 1)))
kernel void partial_sums(int n, global const float *restrict values, global float *restrict sums) {
    local float partial[TILE];
    const int own = get_local_id(0), i = get_group_id(0) * 2 * TILE + own;
    partial[own] = (i < n ? values[i] : 0.0f) + (i + TILE < n ? values[i + TILE] : 0.0f);
    for (int stride = TILE / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < stride) partial[own] += partial[own + stride];
    }
    if (own == 0) sums[get_group_id(0)] = partial[0];
}
