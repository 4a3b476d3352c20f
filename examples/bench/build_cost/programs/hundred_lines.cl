#define TILE 16
#define RADIUS 2
#define SPAN (TILE + 2 * RADIUS)

typedef struct {
    float sigma_space;
    float sigma_range;
    float exposure;
    float gamma;
    float4 tint;
    int sharpen;
} Settings;

float luminance(float4 color) {
    return dot(color.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
}

float gaussian(float squared_distance, float sigma) {
    return exp(-squared_distance / (2.0f * sigma * sigma));
}

float4 load_clamped(__global const uchar4 *image, int x, int y, int width, int height) {
    x = clamp(x, 0, width - 1);
    y = clamp(y, 0, height - 1);
    return convert_float4(image[y * width + x]) / 255.0f;
}

float4 tone_map(float4 color, Settings settings) {
    color *= settings.exposure * settings.tint;
    color = color / (1.0f + color);
    color = pow(color, (float4)(1.0f / settings.gamma));
    color.w = 1.0f;
    return color;
}

__kernel void bilateral(__global const uchar4 *source,
                        __global uchar4 *target,
                        __global uint *histogram,
                        int width,
                        int height,
                        Settings settings) {
    __local float4 tile[SPAN][SPAN];
    __local uint bins[64];

    const int column = get_local_id(0);
    const int row = get_local_id(1);
    const int left = get_group_id(0) * TILE - RADIUS;
    const int top = get_group_id(1) * TILE - RADIUS;
    const int rank = row * TILE + column;

    for (int y = row; y < SPAN; y += TILE) {
        for (int x = column; x < SPAN; x += TILE) {
            tile[y][x] = load_clamped(source, left + x, top + y, width, height);
        }
    }
    if (rank < 64) {
        bins[rank] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const float4 center = tile[row + RADIUS][column + RADIUS];
    const float center_luminance = luminance(center);
    float4 sum = 0.0f;
    float total = 0.0f;

    #pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            const float4 other = tile[row + RADIUS + dy][column + RADIUS + dx];
            const float contrast = luminance(other) - center_luminance;
            float weight = gaussian(dx * dx + dy * dy, settings.sigma_space);
            weight *= gaussian(contrast * contrast, settings.sigma_range);
            sum += weight * other;
            total += weight;
        }
    }

    float4 color = sum / total;
    if (settings.sharpen) {
        const float4 detail = center - color;
        color = center + 0.5f * detail;
    }
    color = tone_map(fmax(color, 0.0f), settings);

    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        target[y * width + x] = convert_uchar4_sat_rte(color * 255.0f);
        const int bin = clamp((int)(luminance(color) * 64.0f), 0, 63);
        atomic_inc(&bins[bin]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (rank < 64) {
        const uint count = bins[rank];
        if (count > 0) {
            atomic_add(&histogram[rank], count);
        }
    }
}
