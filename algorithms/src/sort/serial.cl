// The pass for a CPU: each work-item walks its own stretch of the keys.
#if GROUP == 1

ulong tile_start(Pass pass, uint tile) {
    return (get_group_id(0) * pass.tiles + tile) * TILE;
}

kernel WHOLE_GROUP void count(Pass pass, global const T *restrict keys, global uint *restrict counts) {
    uint tally[DIGITS] = {0};
    ulong end = min(tile_start(pass, pass.tiles), (ulong)pass.len);
    for (ulong i = tile_start(pass, 0); i < end; i++) tally[digit_of(pass, keys[i])]++;
    for (uint digit = 0; digit < DIGITS; digit++) counts[cell(digit)] = tally[digit];
}

kernel WHOLE_GROUP void distribute(
    Pass pass, T padding, global const uint *restrict starts,
    global const T *restrict keys, global T *restrict sorted_keys,
    global const void *restrict values, global void *restrict sorted_values
) {
    uint next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) next[digit] = starts[cell(digit)];
    ulong end = min(tile_start(pass, pass.tiles), (ulong)pass.len);
    for (ulong i = tile_start(pass, 0); i < end; i++) {
        T key = keys[i];
        uint place = next[digit_of(pass, key)]++;
        if (place >= pass.len) continue;
        sorted_keys[place] = key;
#if VALUE_SIZE
        ((global Value *)sorted_values)[place] = ((global const Value *)values)[i];
#endif
    }
}

#endif
