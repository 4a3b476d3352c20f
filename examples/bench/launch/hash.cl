// SHA-256's compression function with made-up round constants, applied to its own digest.
// As in a miner or a password hash, all 64 rounds are written out, and they are called from several places.

typedef struct { uint state[8], block[16]; } Hash;

uint right(uint x, uint by) { return rotate(x, 32 - by); }

uint next_word(uint *w, int at) {
    uint early = w[(at + 1) & 15], late = w[(at + 14) & 15];
    w[at & 15] += (right(early, 7) ^ right(early, 18) ^ early >> 3) + w[(at + 9) & 15]
                + (right(late, 17) ^ right(late, 19) ^ late >> 10);
    return w[at & 15];
}

void round_of(uint *v, uint *w, int at) {
    uint a = v[(0 - at) & 7], e = v[(4 - at) & 7];
    uint sum = v[(7 - at) & 7] + (right(e, 6) ^ right(e, 11) ^ right(e, 25))
             + bitselect(v[(6 - at) & 7], v[(5 - at) & 7], e)
             + 0x9e3779b9u * (at + 1) + (at < 16 ? w[at] : next_word(w, at));
    v[(3 - at) & 7] += sum;
    v[(7 - at) & 7] = sum + (right(a, 2) ^ right(a, 13) ^ right(a, 22))
                    + bitselect(a, v[(1 - at) & 7], a ^ v[(2 - at) & 7]);
}

#define FOUR(at) round_of(v, w, at); round_of(v, w, at + 1); round_of(v, w, at + 2); round_of(v, w, at + 3);
#define SIXTEEN(at) FOUR(at) FOUR(at + 4) FOUR(at + 8) FOUR(at + 12)

void compress(Hash *hash) {
    uint v[8], w[16];
    for (int i = 0; i < 8; i++) v[i] = hash->state[i];
    for (int i = 0; i < 16; i++) w[i] = hash->block[i];
    SIXTEEN(0) SIXTEEN(16) SIXTEEN(32) SIXTEEN(48)
    for (int i = 0; i < 8; i++) hash->state[i] += v[i];
}

void absorb_digest(Hash *hash, uint pad) {
    for (int i = 0; i < 8; i++) {
        hash->block[i] = hash->state[i];
        hash->block[i + 8] = pad;
    }
    compress(hash);
}

__kernel void hash(int passes, __global const int *x, __global float *y) {
    size_t i = get_global_id(0);
    Hash hash = {{SALT}};
    for (int k = 0; k < 16; k++) hash.block[k] = x[i + k];
    compress(&hash);
    for (int pass = 0; pass < passes; pass++) {
        absorb_digest(&hash, 0x36363636);
        absorb_digest(&hash, 0x5c5c5c5c);
    }
    y[i] = hash.state[0] >> 8;
}
