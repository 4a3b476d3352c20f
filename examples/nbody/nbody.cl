#define GROUP 256

// A float3 takes 16 bytes, so this takes 48. Rust gets a `Body` with the same layout.
typedef struct {
    float3 position;
    float3 velocity;
    float mass;
} Body;

// Moves every body on by `dt`, under the gravity of all. `softening` is added to squared distances.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void advance(uint n, float dt, float softening, global const Body *restrict bodies, global Body *restrict next) {
    local float4 others[GROUP]; // position, and mass in w
    uint i = get_global_id(0), item = get_local_id(0);
    // Work-items past the end still fetch for their group, and meet its barriers.
    Body body = bodies[min(i, n - 1)];

    float3 pull = 0;
    for (uint start = 0; start < n; start += GROUP) {
        uint other = start + item;
        others[item] = other < n ? (float4)(bodies[other].position, bodies[other].mass) : (float4)0;
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll 32
        for (int j = 0; j < GROUP; j++) {
            float3 d = others[j].xyz - body.position;
            float nearness = rsqrt(mad(d.x, d.x, mad(d.y, d.y, mad(d.z, d.z, softening))));
            pull += d * (others[j].w * nearness * nearness * nearness);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    body.velocity += dt * pull;
    body.position += dt * body.velocity;
    if (i < n) next[i] = body;
}
