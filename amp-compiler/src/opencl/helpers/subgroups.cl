// A device's own subgroups serve if each is made of whole ones of 32 items.
static uint amp_shuffle(uint offer, uint lane, local uint *offers) {
#ifdef AMP_HAS_SUBGROUPS
    if (get_max_sub_group_size() % 32 == 0)
        return sub_group_shuffle(offer, (get_sub_group_local_id() & ~31u) | (lane & 31u));
#endif
    const uint item = get_local_id(0);
    offers[item] = offer;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint taken = offers[(item & ~31u) | (lane & 31u)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return taken;
}

static uint amp_ballot(bool vote, local uint *offers) {
#ifdef AMP_HAS_SUBGROUPS
    if (get_max_sub_group_size() % 32 == 0 && get_max_sub_group_size() <= 64) {
        const uint4 all = sub_group_ballot(vote);
        return get_sub_group_local_id() < 32 ? all.x : all.y;
    }
#endif
    const uint item = get_local_id(0), first = item & ~31u;
    offers[item] = vote;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint votes = 0;
    for (uint lane = 0; lane < 32 && first + lane < get_local_size(0); lane++)
        votes |= offers[first + lane] << lane;
    barrier(CLK_LOCAL_MEM_FENCE);
    return votes;
}
