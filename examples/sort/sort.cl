// One pass of a radix sort: orders keys by the BITS bits at `shift`, and keeps the order of equals.

#include "../scan/tile.h"

#define BITS 4
#define DIGITS (1 << BITS)

uint digit_of(uint key, uint shift) {
    return key >> shift & (DIGITS - 1);
}

// Counts each tile's keys by digit, into counts[digit][tile]. The padding counts too, but sorts last.
kernel PER_TILE void count(uint n, uint shift, global const uint *restrict keys, global uint *restrict counts) {
    local uint tally[DIGITS];
    uint item = get_local_id(0), group = get_group_id(0);
    uint own[RUN];
    for (uint j = 0; j < RUN; j++) {
        uint i = group * TILE + j * GROUP + item;
        own[j] = i < n ? keys[i] : UINT_MAX;
    }
    if (item < DIGITS) tally[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < RUN; j++) atomic_inc(&tally[digit_of(own[j], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < DIGITS) counts[item * get_num_groups(0) + group] = tally[item];
}

// Skips a slot after every 32, so that a stride of DIGITS does not stay in one memory bank.
#define PADDED(i) ((i) + (i) / 32)

// Moves each key to its place. `ends` is the running sum of the counts.
kernel PER_TILE void scatter(uint n, uint shift, global const uint *restrict keys,
                             global const uint *restrict ends, global uint *restrict sorted) {
    local uint tile[TILE], moves[DIGITS];
    local uint table[PADDED(DIGITS * GROUP)]; // [digit][work-item]
    uint item = get_local_id(0), group = get_group_id(0);
    uint cell = item * get_num_groups(0) + group;
    uint digit_start = item < DIGITS && cell > 0 ? ends[cell - 1] : 0;
    load_tile(tile, n, keys, UINT_MAX);
    for (uint digit = 0; digit < DIGITS; digit++) table[PADDED(digit * GROUP + item)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each work-item counts the digits of its run, and so ranks each key among its equals there.
    uint own[RUN], rank[RUN];
    for (uint j = 0; j < RUN; j++) {
        own[j] = tile[item * RUN + j];
        rank[j] = table[PADDED(digit_of(own[j], shift) * GROUP + item)]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // A running sum turns each count into the place in the tile where those keys start.
    local uint *share = &table[PADDED(item * DIGITS)];
    uint total = 0;
    for (uint j = 0; j < DIGITS; j++) total += share[j];
    uint place = sum_before(total, tile); // the keys are in `own`, so the tile is free
    for (uint j = 0; j < DIGITS; j++) {
        uint keys_here = share[j];
        share[j] = place;
        place += keys_here;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The tile is sorted first, so that neighbours write to neighbouring addresses. The indices of
    // both writes come from data: no proof can cover them, so clasp guards these two.
    for (uint j = 0; j < RUN; j++)
        tile[table[PADDED(digit_of(own[j], shift) * GROUP + item)] + rank[j]] = own[j];
    if (item < DIGITS) moves[item] = digit_start - table[PADDED(item * GROUP)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < RUN; j++) {
        uint i = j * GROUP + item, key = tile[i];
        if (group * TILE + i < n) sorted[i + moves[digit_of(key, shift)]] = key;
    }
}
