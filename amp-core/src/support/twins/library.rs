//! Twins of the functions that `amp-math` takes from OpenCL's library.

twins! {
    Library(LibraryFunction): trait LibraryTwins [] {
        Acosh: Read __amp_acosh[T](_: T) -> T;
        Asinh: Read __amp_asinh[T](_: T) -> T;
        Atanh: Read __amp_atanh[T](_: T) -> T;
        Erf: Read __amp_erf[T](_: T) -> T;
        Erfc: Read __amp_erfc[T](_: T) -> T;
        Exp10: Read __amp_exp10[T](_: T) -> T;
        Gamma: Read __amp_tgamma[T](_: T) -> T;
        LnGamma: Read __amp_ln_gamma[T](_: T) -> T;
        Logb: Read __amp_logb[T](_: T) -> T;
        Ldexp: Read __amp_ldexp[T](_: T, _: i32) -> T;
        Remainder: Read __amp_remainder[T](_: T, _: T) -> T;
        NativeCos: Read __amp_native_cos(_: f32) -> f32;
        NativeExp: Read __amp_native_exp(_: f32) -> f32;
        NativeExp2: Read __amp_native_exp2(_: f32) -> f32;
        NativeLn: Read __amp_native_ln(_: f32) -> f32;
        NativeLog10: Read __amp_native_log10(_: f32) -> f32;
        NativeLog2: Read __amp_native_log2(_: f32) -> f32;
        NativeRecip: Read __amp_native_recip(_: f32) -> f32;
        NativeRsqrt: Read __amp_native_rsqrt(_: f32) -> f32;
        NativeSin: Read __amp_native_sin(_: f32) -> f32;
        NativeSqrt: Read __amp_native_sqrt(_: f32) -> f32;
    }
}

impl LibraryTwins for () {}
