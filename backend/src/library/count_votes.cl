// The driver that needs this has sub-groups of at most 64 work-items.
clasp_inline uint clasp_count_votes(uint4 ballot) {
    return popcount(upsample(ballot.y, ballot.x) << (64 - get_max_sub_group_size()));
}
