// A field of a word, as a number.
#define clasp_field(word, mask) (((word) & (mask)) >> (63 - clz(clasp_unit(mask))))

// The word of an asynchronous copy names one work-item more than the group has, and has its event in place of a time.
clasp_inline int clasp_is_copy(struct clasp_watch *watch, ulong word, uint how) {
    return (how & CLASP_HAS_COPIES) && ((word ^ watch->copier) & watch->item_mask) == 0;
}

clasp_inline uint clasp_distance(struct clasp_watch *watch, ulong mine, ulong other, uint how) {
    if ((mine ^ other) & watch->group_mask) return CLASP_GRID;
    if (how & CLASP_IS_COPY) return CLASP_GROUP;
    if (((mine ^ other) & watch->item_mask) == 0) return 0;
    return (other & watch->item_mask) - watch->sub_group_first < watch->sub_group_size ? CLASP_SUB_GROUP : CLASP_GROUP;
}

// The greatest distance over which barriers have ordered an access before the present.
clasp_inline uint clasp_ordered(struct clasp_watch *watch, ulong other, uint how) {
    ulong time = other & watch->clock_mask;
    if (clasp_is_copy(watch, other, how)) return clasp_pending_bit(watch, clasp_field(other, watch->clock_mask)) ? 0 : CLASP_GROUP;
    if (time < (how & CLASP_IS_LOCAL ? watch->local_fenced : watch->global_fenced)) return CLASP_GROUP;
    return time < (how & CLASP_IS_LOCAL ? watch->local_sub_fenced : watch->global_sub_fenced) ? CLASP_SUB_GROUP : 0;
}

// Whether two accesses may happen at once: both only read, both are atomic, or both only store one value.
clasp_inline int clasp_agree(struct clasp_watch *watch, ulong mine, ulong other) {
    uint acts = mine & CLASP_ACTS;
    ulong compared = CLASP_ACTS | (acts == CLASP_STORES ? watch->digest_mask : 0);
    return ((acts & (acts - 1)) == 0) & (((mine ^ other) & compared) == 0);
}

// Whether this work-item has acquired, and the other's access was an atomic too or has since been released.
clasp_inline int clasp_is_handed_over(struct clasp_watch *watch, ulong other, uint how) {
    if (!(how & CLASP_HANDS_OVER)) return 0;
    uint since = *clasp_time_in_row(watch, watch->group, CLASP_ACQUIRED) - 1;
    if (!watch->has_acquired && since > clasp_ticks(watch, max(watch->local_fenced, watch->global_fenced))) return 0;
    // Kernels seldom put a fence after a read, since they have its value by then.
    ulong time = other & watch->clock_mask & ((other & CLASP_ACTS) == CLASP_READS ? -watch->interval : ~0ul);
    time = clasp_is_copy(watch, other, how) ? 0 : time;
    return (other & CLASP_ACTS) == CLASP_ATOMIC
        || clasp_ticks(watch, time) < *clasp_time_in_row(watch, clasp_field(other, watch->group_mask), CLASP_RELEASED);
}

// Where a cell keeps its peer at this distance. The farthest one goes to the earlier word, which it has no more use
// for, so that a nearer one that is written late cannot replace it.
clasp_inline ulong clasp_peer(struct clasp_watch *watch, ulong cell, uint distance, uint how) {
    int is_apart = (how & CLASP_KEEPS_EARLIER) && distance == (how & CLASP_IS_LOCAL ? CLASP_GROUP : CLASP_GRID);
    return cell + (is_apart ? watch->to_earlier : watch->to_peer);
}

// The fast path for a read of local memory after a barrier, or beside other reads. Tells whether the read was one.
clasp_inline int clasp_join_readers(struct clasp_watch *watch, ulong cell, ulong mine, uint how) {
#if CLASP_WORD_BYTES == 8
    ulong old = *clasp_at(cell), alike = CLASP_ACTS | watch->clock_mask, shared = CLASP_GROUP << CLASP_SPREAD_SHIFT;
    if (clasp_is_copy(watch, old, how)) return 0;
    if ((old & watch->clock_mask) < watch->local_fenced) {
        ulong seen = atom_cmpxchg(clasp_at(cell), old, mine);
        old = seen == old ? mine : seen;
    }
    int is_done = ((old ^ mine) & alike) == 0 && !clasp_is_copy(watch, old, how);
    if (is_done && !(old & shared) && ((old ^ mine) & watch->item_mask)) {
        // Atomics on one word take turns, so of many readers only the last to name itself changes the cell.
        volatile __global ulong *peer = clasp_at(cell + watch->to_peer);
        *peer = mine;
        ulong last = *peer;
        if (last == mine || ((last ^ mine) & alike))
            is_done = (atom_cmpxchg(clasp_at(cell), old, old | shared) | shared) == (old | shared);
    }
    return is_done;
#else
    return 0;
#endif
}

// Whether nothing orders an access before the present one, and the two may not happen at once.
clasp_inline int clasp_clash(struct clasp_watch *watch, ulong mine, ulong other, uint how) {
    return other && !clasp_agree(watch, mine, other) && clasp_distance(watch, mine, other, how) > clasp_ordered(watch, other, how);
}

// A peer in the sub-group shares its word with one in the rest of the group, which it must not replace.
clasp_inline void clasp_name_near_peer(struct clasp_watch *watch, ulong peer, ulong mine, uint how) {
    ulong old;
    // If either step fails, another work-item has just named itself.
    if (!clasp_load(watch, peer, &old)) return;
    if (!clasp_agree(watch, mine, old) || clasp_distance(watch, mine, old, how) != CLASP_GROUP || clasp_ordered(watch, old, how) == CLASP_GROUP)
        clasp_swap_if(watch, peer, &old, mine);
}

// A work-item's own accesses add up, under the name of the one that does most. The sum agrees with no other access, so
// in place of a digest it has the site of the first read.
clasp_inline ulong clasp_add_up(struct clasp_watch *watch, ulong mine, ulong old) {
    ulong named = (mine & CLASP_ACTS) > (old & CLASP_ACTS) ? mine : old, read = old & CLASP_READS ? old : mine;
    ulong acts = ((mine | old) & CLASP_ACTS) | (mine & old & CLASP_STORES ? CLASP_VARIES : 0);
    ulong site = (read & (clasp_unit(watch->clock_mask | watch->item_mask) - 1)) >> CLASP_SITE_SHIFT;
    int is_noted = (read & watch->digest_mask) != 0;
    ulong noted = is_noted ? read & watch->digest_mask : site * clasp_unit(watch->digest_mask);
    return (named & ~watch->digest_mask) | acts | (read & CLASP_READS ? noted : 0);
}

// On NVIDIA's GPUs, `mem_fence` reaches only the group. The other two reach the device, and are far slower.
#define clasp_keep_order_of(fence, how) ((how) & CLASP_IS_LOCAL ? clasp_keep_order(mem_fence) : clasp_keep_order(fence))

// Holds one access against what a cell knows, and adds it to that.
void clasp_touch_cell(struct clasp_watch *watch, ulong cell, ulong mine, uint how, ulong offset) {
    ulong earlier = cell + watch->to_earlier, old = clasp_guess(watch, cell), rival = 0;
    for (;;) {
        ulong next = mine;
        if (old) {
            uint distance = clasp_distance(watch, mine, old, how), ordered = clasp_ordered(watch, old, how);
            uint spread = old >> CLASP_SPREAD_SHIFT & 3;
            int agrees = clasp_agree(watch, mine, old), is_open = max(distance, spread) > ordered;
            if (is_open) {
                if (!agrees && distance > ordered) {
                    rival = old;
                } else if (!agrees || ((how & CLASP_KEEPS_EARLIER) && distance > ordered)) {
                    // A work-item that has fallen behind may have written these words, so they are judged afresh.
                    clasp_keep_order_of(read_mem_fence, how);
                    ulong other;
                    if (!clasp_load(watch, agrees ? earlier : clasp_peer(watch, cell, spread, how), &other)) continue;
                    rival = clasp_clash(watch, mine, other, how) ? other : 0;
                }
                if (rival && !clasp_is_handed_over(watch, rival, how)) break;
                rival = 0;
            } else if (ordered == 0) {
                if (agrees) break;
                next = clasp_add_up(watch, mine, old);
                if (next == old) break;
            }
            // A copy outlasts the barriers of its group, so it takes the place of the accesses there that it agrees with.
            int joins = is_open && agrees && !((how & CLASP_IS_COPY) && max(distance, spread) == CLASP_GROUP);
            if (joins && distance <= spread) break;
            if (joins) next = old + ((distance - spread) << CLASP_SPREAD_SHIFT);
            if (joins || ((how & CLASP_KEEPS_EARLIER) && !agrees && (is_open || ordered))) {
                ulong word = joins ? clasp_peer(watch, cell, distance, how) : earlier;
                if ((how & CLASP_HAS_SUB_GROUPS) && joins && distance == CLASP_SUB_GROUP) clasp_name_near_peer(watch, word, mine, how);
                else clasp_store(watch, word, joins ? mine : old);
                // Whoever sees the cell change must find that word ready.
                clasp_keep_order_of(write_mem_fence, how);
            }
        }
        if (clasp_swap_if(watch, cell, &old, next)) break;
    }
    if (rival) clasp_keep(watch->shadow, CLASP_RACE, mine, rival, offset, watch->last_barrier);
}

// `what` has the acts and the site. A plain store comes with its `value`, and an access of a copy with its `event`.
clasp_inline void clasp_touch(struct clasp_watch *watch, ulong4 object, ulong address, uint size, uint shift, uint what, uint how,
                              const char *value, ulong event) {
    if (!clasp_holds(object, address, size)) return;
    ulong mine = what | (how & CLASP_IS_COPY ? watch->copier | event * clasp_unit(watch->clock_mask) : watch->self | watch->clock);
    for (uint at = 0; at < size; at += 1u << shift) {
        ulong bits = 0;
        if ((what & CLASP_ACTS) == CLASP_STORES)
            for (uint byte = 0; byte < 1u << shift; byte++) bits |= (ulong)(uchar)value[at + byte] << 8 * byte;
        // The golden ratio sends values that are close to digests that are far apart.
        ulong digest = bits * 0x9e3779b97f4a7c15ul & watch->digest_mask, cell = object.z + CLASP_WORD_BYTES * ((address + at) >> shift);
        int is_plain_read = (what & CLASP_ACTS) == CLASP_READS && (how & ~CLASP_HAS_COPIES) == CLASP_IS_LOCAL;
        if (!is_plain_read || !clasp_join_readers(watch, cell, mine, how))
            clasp_touch_cell(watch, cell, mine | digest, how, address + at - object.x);
    }
}
