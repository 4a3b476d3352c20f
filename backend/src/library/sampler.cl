// These flags, with clamping to the edge in place of any mode that leaves a read undefined.
#define CLASP_MODES (CLK_ADDRESS_CLAMP | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT)
#define clasp_repeats(mode) ((mode) == CLK_ADDRESS_REPEAT || (mode) == CLK_ADDRESS_MIRRORED_REPEAT)
#define clasp_sampler(flags) ( \
    ((flags) & CLASP_MODES) == CLK_ADDRESS_CLAMP \
        || (clasp_repeats((flags) & CLASP_MODES) && ((flags) & CLK_NORMALIZED_COORDS_TRUE)) \
    ? (flags) : ((flags) & ~CLASP_MODES) | CLK_ADDRESS_CLAMP_TO_EDGE)
