// The index of a new report's head, which the caller's words follow; or zero if the log is full.
static uint amp_claim_log(global ulong *reports, uint tag, uint words) {
    global uint *asked = (global uint *)reports;
    global uint *available = asked + 1;
    // Asking no more once it is full keeps the count from wrapping.
    if (atomic_or(asked, 0u) > atomic_or(available, 0u)) return 0u;
    const uint at = atomic_add(asked, words + 1u);
    if (at + words >= atomic_or(available, 0u)) {
        atomic_min(available, at);
        return 0u;
    }
    reports[at + 1u] = upsample(words, tag);
    return at + 1u;
}
