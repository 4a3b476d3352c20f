// The price of an option, summed over some years to expiry.
__kernel void prices(__global const float *x, __global float *y) {
    size_t i = get_global_id(0);
    float spot = 1.0f + x[i], sum = 0.0f;
    for (int years = 1; years <= 8; years++) {
        float spread = 0.3f * sqrt((float)years), strike = 8.0f * exp(-0.02f * years);
        float d = log(spot / strike) / spread + 0.5f * spread;
        float above = 1.0f / (1.0f + exp(-1.7f * d)), paid = 1.0f / (1.0f + exp(-1.7f * (d - spread)));
        sum += fmax(spot * above - strike * paid, 0.0f);
    }
    y[i] = sum;
}
