// A picture turned about its centre, by the hardware's own filter.
constant sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void turn(read_only image2d_t picture, global uchar4 *turned, float scale, float sine, float cosine) {
    size_t x = get_global_id(0), y = get_global_id(1);
    float2 offset = ((float2)(x, y) + 0.5f) * scale - 0.5f;
    float2 point = offset * cosine + (float2)(-offset.y, offset.x) * sine + 0.5f;
    turned[y * get_global_size(0) + x] = convert_uchar4_rte(read_imagef(picture, sampler, point) * 255.0f);
}
