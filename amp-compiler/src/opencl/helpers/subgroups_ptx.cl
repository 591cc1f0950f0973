static uint amp_shuffle(uint offer, uint lane) {
    uint taken;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(taken) : "r"(offer), "r"(lane));
    return taken;
}

static uint amp_ballot(uint vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes) : "r"(vote));
    return votes;
}
