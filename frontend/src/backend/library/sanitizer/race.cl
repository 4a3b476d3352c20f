// A field of a word, as a number.
#define clasp_field(word, mask) (((word) & (mask)) >> (63 - clz(clasp_unit(mask))))

clasp_inline uint clasp_distance(struct clasp_watch *watch, ulong mine, ulong other) {
    if ((mine ^ other) & watch->group_mask) return CLASP_GRID;
    if (((mine ^ other) & watch->item_mask) == 0) return 0;
    return (other & watch->item_mask) - watch->sub_group_first < watch->sub_group_size ? CLASP_SUB_GROUP : CLASP_GROUP;
}

// The greatest distance over which barriers have ordered an access before the present.
clasp_inline uint clasp_ordered(struct clasp_watch *watch, ulong other, uint how) {
    ulong time = other & watch->clock_mask;
    if (watch->pending && (other & (watch->group_mask | watch->item_mask)) == watch->copier
        && clasp_pending_bit(watch, clasp_field(other, watch->digest_mask))) return 0;
    if (time < (how & CLASP_IS_LOCAL ? watch->local_fenced : watch->global_fenced)) return CLASP_GROUP;
    return time < (how & CLASP_IS_LOCAL ? watch->local_sub_fenced : watch->global_sub_fenced) ? CLASP_SUB_GROUP : 0;
}

// Whether two accesses may happen at once: both only read, both are atomic, or both only store one value.
clasp_inline int clasp_agree(struct clasp_watch *watch, ulong mine, ulong other) {
    uint acts = mine & CLASP_ACTS;
    ulong compared = CLASP_ACTS | (acts == CLASP_STORES ? watch->digest_mask : 0);
    return ((acts & (acts - 1)) == 0) & (((mine ^ other) & compared) == 0);
}

// Whether the other's group has released its memory since that access, and this group has read an atomic.
clasp_inline int clasp_is_handed_over(struct clasp_watch *watch, ulong other, uint how) {
    if (!(how & CLASP_HANDS_OVER) || !clasp_row(watch, watch->group)[CLASP_ACQUIRED]) return 0;
    return (other & watch->clock_mask) < clasp_row(watch, clasp_field(other, watch->group_mask))[CLASP_RELEASED];
}

// Holds one access against what a cell knows, and adds it to that.
void clasp_touch_cell(struct clasp_watch *watch, ulong cell, ulong mine, uint how, ulong offset) {
    volatile __global ulong *earlier = clasp_at(cell + watch->to_earlier), *peer = clasp_at(cell + watch->to_peer);
    ulong old = *clasp_at(cell), rival = 0;
    for (;;) {
        ulong next = mine;
        if (old) {
            uint distance = clasp_distance(watch, mine, old), ordered = clasp_ordered(watch, old, how);
            uint spread = old >> CLASP_SPREAD_SHIFT & 3;
            int agrees = clasp_agree(watch, mine, old);
            if (max(distance, spread) > ordered) {
                if (!agrees) {
                    rival = distance > ordered ? old : *peer;
                } else if ((how & CLASP_KEEPS_EARLIER) && distance > ordered) {
                    ulong older = *earlier;
                    if (!clasp_agree(watch, mine, older) && clasp_distance(watch, mine, older) > clasp_ordered(watch, older, how))
                        rival = older;
                }
                if (rival && !clasp_is_handed_over(watch, rival, how)) break;
                rival = 0;
                if (!agrees) {
                    if (how & CLASP_KEEPS_EARLIER) *earlier = old;
                } else if (distance > spread) {
                    *peer = mine;
                    next = old + ((distance - spread) << CLASP_SPREAD_SHIFT);
                } else {
                    break;
                }
            } else if (ordered == 0) {
                // The work-item's own accesses add up, under the name of the one that does most.
                if (agrees) break;
                next = (mine & CLASP_ACTS) > (old & CLASP_ACTS) ? mine : old;
                next |= ((mine | old) & CLASP_ACTS) | (mine & old & CLASP_STORES ? CLASP_VARIES : 0);
                if (next == old) break;
            } else if (!agrees && (how & CLASP_KEEPS_EARLIER)) {
                *earlier = old;
            }
        }
        ulong seen = clasp_swap_if(clasp_at(cell), old, next);
        if (seen == old) break;
        old = seen;
    }
    if (rival) clasp_keep(watch->shadow, CLASP_RACE, mine, rival, offset, watch->last_barrier);
}

// `what` has the acts and the site. A plain store comes with its `value`, and an access of a copy with its `event`.
clasp_inline void clasp_touch(struct clasp_watch *watch, ulong4 object, ulong address, uint size, uint shift, uint what, uint how,
                              const char *value, ulong event) {
    if (!clasp_holds(object, address, size)) return;
    ulong mine = what | watch->clock | (how & CLASP_IS_COPY ? watch->copier | event * clasp_unit(watch->digest_mask) : watch->self);
    for (uint at = 0; at < size; at += 1u << shift) {
        ulong bits = 0;
        if ((what & CLASP_ACTS) == CLASP_STORES)
            for (uint byte = 0; byte < 1u << shift; byte++) bits |= (ulong)(uchar)value[at + byte] << 8 * byte;
        // The golden ratio sends values that are close to digests that are far apart.
        ulong digest = bits * 0x9e3779b97f4a7c15ul & watch->digest_mask;
        clasp_touch_cell(watch, object.z + 8 * ((address + at) >> shift), mine | digest, how, address + at - object.x);
    }
}
