kernel void pipes(read_only pipe int in) {}

kernel void blocks(void) {
    int (^later)(void) = ^{ return 1; };
    queue_t queue;
}
