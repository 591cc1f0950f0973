// Whether this is the launch's first fault, so that the caller may fill in the record.
static bool amp_claim_fault(global ulong *record, uint tag, uint words) {
    global uint *head = (global uint *)record;
    if (atomic_cmpxchg(head, 0u, tag) != 0u) return false;
    head[1] = words;
    return true;
}
