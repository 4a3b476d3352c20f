// The driver settles the type of a sampler where it first meets one, and gets it right only for a parameter.
__kernel void clasp_first_sampler(sampler_t sampler) {}
