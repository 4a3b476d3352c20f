typedef struct __attribute__((packed)) { char tag; int values[2]; } Packed;
typedef union { char low; float4 all; } Either;
typedef struct { __global Packed *items; bool is_set; } Cursor;

__constant char *__constant words[] = {"a?", "b\n" + 1};

int *dangling(int x) { int cells[2] = {[1] = x}; return cells; }

__kernel void records(__global Packed *items, Either either, int i) {
    Cursor cursors[2] = {{items, i}};
    Cursor *cursor = cursors + i;
    if (cursor->is_set && cursor->items) cursor->items++->values[i] = *words[i] + *dangling(either.low);
}
