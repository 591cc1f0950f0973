// Some drivers convert by way of a double. Folding the bits that it would lose into the lowest
// that it keeps stops them rounding twice.
static float amp_float_of_ulong(ulong x) {
    return (float)(x >> 53 == 0 ? x : (x | ((x & 0x7ffUL) + 0x7ffUL)) & ~0x7ffUL);
}

static float amp_float_of_long(long x) {
    return x < 0 ? -amp_float_of_ulong(0UL - (ulong)x) : amp_float_of_ulong((ulong)x);
}
