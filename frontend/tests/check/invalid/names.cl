typedef struct { float3 position; float mass; } Body;
struct Node { int next; };

kernel void names(global Body *bodies, global flaot *out, int count) {
    int i = get_globl_id(0);
    out[i] = bodies[i].mas + cuont + cuont;
    barrier(CLK_LOCAL_MEM_FENC);
    Node node;
    struct Nod other;
    int i = ctz(node.next);
    goto end;
ned:
    bodies.mass = get_local_id;
}
