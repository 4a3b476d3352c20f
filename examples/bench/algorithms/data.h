// The input of every contender, in C that OpenCL, CUDA and C++ all read.

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

ANYWHERE unsigned scramble(unsigned x) {
    x *= 0x9E3779B9u;
    x = (x ^ (x >> 16)) * 0x85EBCA6Bu;
    x = (x ^ (x >> 13)) * 0xC2B2AE35u;
    return x ^ (x >> 16);
}

// A bit is set in one of 2 uniform words, and in one of 16 skewed ones. Three in five of those words' bytes are zero.
ANYWHERE unsigned word_at(unsigned index, unsigned is_skewed) {
    unsigned word = scramble(4 * index);
    for (unsigned i = 1; is_skewed && i < 4; i++) word &= scramble(4 * index + i);
    return word;
}
