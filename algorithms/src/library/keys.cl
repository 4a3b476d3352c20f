// The unsigned integer that has a number's place in an order, from its bits; see `Order` in number.rs.
#define CLASP_KEY(T, bits, flip, flip_negative) \
    ((T)((bits) ^ (flip) ^ ((bits) >> (8 * sizeof(T) - 1) ? (flip_negative) : 0)))

// Likewise, but a NaN comes last. `order` points to the two masks and the bits of infinity.
#define CLASP_KEY_NAN_LAST(T, bits, order) \
    (((bits) & (T)-1 / 2) > (order)->infinity ? (T)-1 : CLASP_KEY(T, bits, (order)->flip, (order)->flip_negative))
