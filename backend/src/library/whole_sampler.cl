// These flags, with just one filter and no unknown bits.
#define clasp_whole_sampler(flags) ( \
    ((flags) & (CLK_NORMALIZED_COORDS_TRUE | CLASP_MODES)) \
    | ((flags) & CLK_FILTER_LINEAR ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST))
