// Whether x is neither zero, infinite nor NaN.
static bool amp_is_ordinary(float x) {
    return (as_uint(x) & 0x7fffffffu) - 1u < 0x7f7fffffu;
}

// The m of 24 bits, and the exponent, for which |x| = m * 2^exponent.
static ulong amp_unpack(float x, int *exponent) {
    const int biased = (int)(as_uint(x) >> 23 & 0xffu);
    const uint m = (as_uint(x) & 0x7fffffu) | (biased != 0 ? 0x800000u : 0u);
    const int shift = (int)clz(m) - 8;
    *exponent = max(biased, 1) - 150 - shift;
    return m << shift;
}

// The bits of the float nearest to m * 2^exponent. m has 26 bits or more, and is odd if inexact.
static uint amp_pack(ulong m, int exponent) {
    const int shift = max(40 - (int)clz(m), -149 - exponent);
    if (shift > 40) return 0u;
    const ulong rounded = (m + (1UL << (shift - 1)) - 1UL + (m >> shift & 1UL)) >> shift;
    return (uint)min(((ulong)(exponent + shift + 149) << 23) + rounded, 0x7f800000UL);
}

static float amp_divide(float a, float b) {
    if (!amp_is_ordinary(a) || !amp_is_ordinary(b)) {
        return (amp_is_ordinary(a) ? copysign(1.0f, a) : a)
            / (amp_is_ordinary(b) ? copysign(1.0f, b) : b);
    }
    int above, below;
    const ulong dividend = amp_unpack(a, &above) << 26;
    const ulong divisor = amp_unpack(b, &below);
    const ulong quotient = dividend / divisor | (ulong)(dividend % divisor != 0);
    const uint sign_bit = (as_uint(a) ^ as_uint(b)) & 0x80000000u;
    return as_float(sign_bit | amp_pack(quotient, above - below - 26));
}

static float amp_sqrt(float x) {
    if (!amp_is_ordinary(x)) return sqrt(x);
    if (as_int(x) < 0) return NAN;
    int exponent;
    ulong square = amp_unpack(x, &exponent);
    const int shift = 28 + (exponent & 1);
    square <<= shift;
    ulong root = 0;
    for (ulong bit = 1UL << 26; bit != 0; bit >>= 1) {
        if ((root | bit) * (root | bit) <= square) root |= bit;
    }
    return as_float(amp_pack(root | (ulong)(root * root != square), (exponent - shift) / 2));
}
