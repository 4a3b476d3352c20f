// The pass for a GPU: a group sorts a tile in local memory, so that neighbouring work-items then write
// to neighbouring places. It has at least a work-item for each digit.
#if GROUP > 1

#define EACH(j) _Pragma("unroll") for (uint j = 0; j < RUN; j++)

kernel WHOLE_GROUP void count(Pass pass, global const T *restrict keys, global uint *restrict counts) {
    local uint tally[DIGITS];
    uint item = get_local_id(0);
    if (item < DIGITS) tally[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong start = get_group_id(0) * TILE;
    if (start + TILE <= pass.len) {
        T own[RUN];
        EACH(j) own[j] = keys[start + item + j * GROUP];
        EACH(j) atomic_inc(&tally[digit_of(pass, own[j])]);
    } else {
        for (ulong i = start + item; i < pass.len; i += GROUP) atomic_inc(&tally[digit_of(pass, keys[i])]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < DIGITS) counts[cell(item)] = tally[item];
}

// A warp is 32 neighbouring work-items. It takes consecutive keys of the tile, 32 in each round, and has
// its own tally of their digits. `rank` gives what is there for a key's digit, plus the earlier lanes that
// have the same; and it adds the round's keys to the tally.
#define WARPS (GROUP / 32)

#ifdef cl_nv_compiler_options

// The lanes of the warp whose digit has the same bit at `mask` as this one's.
uint agreeing(uint digit, uint mask) {
    uint lanes;
    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
                 " @!set not.b32 %0, %0; }" : "=r"(lanes) : "r"(digit & mask));
    return lanes;
}

uint rank(uint digit, local uint *tally, local uint *unused) {
    uint peers = ~0u, lane = get_local_id(0) % 32;
#pragma unroll
    for (uint bit = 0; bit < 8; bit++) peers &= agreeing(digit, 1u << bit);
    uint leader = 31 - clz(peers), ahead = popcount(peers & ((1u << lane) - 1)), earlier = 0;
    if (lane == leader) earlier = atomic_add(&tally[digit], ahead + 1);
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(earlier) : "r"(leader));
    return earlier + ahead;
}

#define PEER_MASKS 1

#else

// Without votes, each lane marks its digit in local memory to learn who shares it.
uint rank(uint digit, local uint *tally, local uint *masks) {
    local uint *mask = &masks[get_local_id(0) / 32 * DIGITS + digit];
    uint own = 1u << get_local_id(0) % 32;
    atomic_or(mask, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint peers = *mask, earlier = tally[digit], ahead = popcount(peers & (own - 1));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ahead == 0) {
        *mask = 0;
        tally[digit] = earlier + popcount(peers);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return earlier + ahead;
}

#define PEER_MASKS (WARPS * DIGITS)

#endif

#define ADD(a, b) ((a) + (b))
CLASP_GROUP_SCAN(scan_digits, uint, ADD, 0)

// Keys and then values pass through the same local memory, so that tiles can be large. The keys that a
// tile has of one digit then fill whole lines of the cache.
#if VALUE_SIZE == 8
typedef ulong Word;
#elif VALUE_SIZE == 4
typedef __typeof__((T)0 + 0u) Word;
#else
typedef T Word;
#endif

// `padding` has the last digit in every pass, so it stays at the end of the last tile.
kernel WHOLE_GROUP void distribute(
    Pass pass, T padding, global const uint *restrict starts,
    global const T *restrict keys, global T *restrict sorted_keys,
    global const void *restrict values, global void *restrict sorted_values
) {
    local Word tile[TILE];
    local uint tallies[WARPS * DIGITS], moves[GROUP], masks[PEER_MASKS];
    uint item = get_local_id(0);
    local uint *tally = &tallies[item / 32 * DIGITS];
    // A single tile is in its final order once it is sorted, so it has no table.
    bool is_alone = pass.len <= TILE;
    uint start = item < DIGITS && !is_alone ? starts[cell(item)] : 0;

    ulong first = get_group_id(0) * TILE + item / 32 * (32 * RUN) + item % 32;
    bool is_whole = (get_group_id(0) + 1) * TILE <= pass.len;
    T own[RUN];
    if (is_whole) {
        EACH(j) own[j] = keys[first + 32 * j];
    } else {
        EACH(j) own[j] = first + 32 * j < pass.len ? keys[first + 32 * j] : padding;
    }
#pragma unroll
    for (uint j = 0; j < DIGITS / 32; j++) tallies[j * GROUP + item] = 0;
    for (uint i = item; i < PEER_MASKS; i += GROUP) masks[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(j) atomic_inc(&tally[digit_of(pass, own[j])]);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each tally becomes the place in the tile of its warp's first key with that digit.
    uint total = 0, all;
    if (item < DIGITS) {
#pragma unroll
        for (uint warp = 0; warp < WARPS; warp++) total += tallies[warp * DIGITS + item];
    }
    uint place = scan_digits(total, moves, item, GROUP, &all);
    if (item < DIGITS) {
        moves[item] = is_alone ? 0 : start - place;
#pragma unroll
        for (uint warp = 0; warp < WARPS; warp++) {
            uint count = tallies[warp * DIGITS + item];
            tallies[warp * DIGITS + item] = place;
            place += count;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint places[RUN];
    EACH(j) {
        uint place = min(rank(digit_of(pass, own[j]), tally, masks), TILE - 1u);
        tile[place] = own[j];
        places[j] = place;
    }
#if VALUE_SIZE
    // These loads are in flight while the keys are written.
    Value carried[RUN];
    global const Value *unsorted = values;
    if (is_whole) {
        EACH(j) carried[j] = unsorted[first + 32 * j];
    } else {
        EACH(j) carried[j] = first + 32 * j < pass.len ? unsorted[first + 32 * j] : 0;
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    // The padding follows the very last key, so its destinations are past the end. The digits are kept
    // for the values four to a word, since more registers would leave room for fewer groups.
    uint digits[(RUN + 3) / 4] = {0};
    EACH(j) {
        T key = tile[j * GROUP + item];
        uint digit = digit_of(pass, key), destination = moves[digit] + j * GROUP + item;
        if (destination < pass.len) sorted_keys[destination] = key;
        digits[j / 4] |= digit << j % 4 * 8;
    }
#if VALUE_SIZE
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(j) tile[min(places[j], TILE - 1u)] = carried[j];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(j) {
        uint destination = moves[digits[j / 4] >> j % 4 * 8 & 0xff] + j * GROUP + item;
        if (destination < pass.len) ((global Value *)sorted_values)[destination] = tile[j * GROUP + item];
    }
#endif
}

#endif
