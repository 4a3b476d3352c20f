// PoCL keeps a sampler's flags in place of a pointer, and will multiply a normalised layer by their number.
clasp_inline float clasp_layer(float coordinate, sampler_t sampler, size_t layers) {
    float layer = convert_int_rte(fmin(fmax(coordinate, 0.0f), (float)(layers - 1)));
    return __builtin_astype(sampler, size_t) & CLK_NORMALIZED_COORDS_TRUE ? layer / layers : layer;
}
