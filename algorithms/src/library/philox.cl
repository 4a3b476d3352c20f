// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
uint4 philox(uint4 counter, uint2 key) {
    for (int round = 0; round < 10; round++) {
        ulong first = (ulong)counter.x * 0xD2511F53u, second = (ulong)counter.z * 0xCD9E8D57u;
        counter = (uint4)((uint)(second >> 32) ^ counter.y ^ key.x, (uint)second,
                          (uint)(first >> 32) ^ counter.w ^ key.y, (uint)first);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}
