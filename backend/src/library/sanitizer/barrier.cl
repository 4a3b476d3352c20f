// A barrier of the group starts a new interval of the clock. The last interval counts as ordered with itself, so a
// clock that runs out raises no alarm.
clasp_inline void clasp_pass(struct clasp_watch *watch, uint site, uint flags) {
    ulong next = (watch->clock | (watch->interval - 1)) + 1;
    watch->local_fenced = flags & CLK_LOCAL_MEM_FENCE ? next : watch->local_fenced;
    watch->global_fenced = flags & CLK_GLOBAL_MEM_FENCE ? next : watch->global_fenced;
    watch->clock = min(next, watch->clock_mask & -watch->interval);
    watch->last_barrier = site;
}

// One of a sub-group is a tick within the interval. The work-items of a sub-group have consecutive local ids.
clasp_inline void clasp_pass_sub_group(struct clasp_watch *watch, uint flags, uint position, uint size) {
    ulong next = watch->clock + clasp_unit(watch->clock_mask), item = clasp_unit(watch->item_mask);
    watch->local_sub_fenced = flags & CLK_LOCAL_MEM_FENCE ? next : watch->local_sub_fenced;
    watch->global_sub_fenced = flags & CLK_GLOBAL_MEM_FENCE ? next : watch->global_sub_fenced;
    watch->clock = next & (watch->interval - 1) ? next : watch->clock;
    watch->sub_group_first = (watch->self & watch->item_mask) - position * item;
    watch->sub_group_size = size * item;
}

// Whoever arrived last, at a barrier or at the kernel's end, must be at the same place or at the barrier before.
// An arrival has a count, a place that is 0 for the end, the site of the latest barrier and the work-item, in 16 bits each.
clasp_inline void clasp_arrive(struct clasp_watch *watch, uint site, int ends) {
    ushort count = ++watch->arrivals, place = ends ? 0 : 2 * (watch->context + site) + 1;
    watch->last_arrival = ends ? watch->last_arrival : site;
    ulong mine = count | (ulong)place << 16 | watch->last_arrival << 32 | clasp_item() << 48;
    ulong last = clasp_swap(watch, clasp_row(watch, watch->group), mine);
    if ((ushort)(count - last) != 1 && (uint)last != (uint)mine)
        clasp_keep(watch->shadow, CLASP_DIVERGENCE, watch->self | site << CLASP_SITE_SHIFT, last, mine, 0);
}

// A barrier is another one in each round of the loops around it, and for each call of its helper.
clasp_inline void clasp_move_context(struct clasp_watch *watch, uint step) {
    watch->context += step;
}

// The group's row gets the time before which accesses are released. If releases `tick`, the work-item's later accesses
// come after that time; otherwise the whole interval counts.
clasp_inline void clasp_release(struct clasp_watch *watch, int ticks) {
    ulong end = watch->clock | (watch->interval - 1);
    ulong next = ticks && end < watch->clock_mask ? watch->clock + clasp_unit(watch->clock_mask) : end + 1;
    watch->clock = next < end ? next : watch->clock;
    atomic_max(clasp_time_in_row(watch, watch->group, CLASP_RELEASED), clasp_ticks(watch, next));
}

// The row gets the time from which the rest of the group has acquired too: after its next barrier, or at once.
// That is kept plus 1, so that 0 means never.
clasp_inline void clasp_acquire(struct clasp_watch *watch, int needs_barrier) {
    volatile __global uint *acquired = clasp_time_in_row(watch, watch->group, CLASP_ACQUIRED);
    watch->has_acquired = 1;
    if (!*acquired) *acquired = 1 + (needs_barrier ? clasp_ticks(watch, (watch->clock | (watch->interval - 1)) + 1) : 0);
}
