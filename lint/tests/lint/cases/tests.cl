#define BOTH(a, b) a && b

kernel void tests(global int *y, int a, int b, uchar c, float f) {
    if (a = b) y[0] = 1; // warns: assignment_as_test
    while (a = y[b]) b++; // warns: assignment_as_test
    if ((a = b)) y[0] = 1;
    if ((a = b) > 0) y[0] = 1;
    y[0] = a & 1 == 0; // warns: precedence
    y[0] = a << 1 + b; // warns: precedence
    y[0] = a || b && c; // warns: precedence
    y[0] = !a == b; // warns: precedence
    y[0] = 0 < a < 5; // warns: precedence
    y[0] = a + (b < 1) ? 1 : 2; // warns: precedence
    y[0] = 2 ^ 8; // warns: precedence
    y[0] = (a & 1) == 0 || (b && c) || BOTH(a, b) || (a < 1 & b < 2) || (!a) == b || a << (1 + b);
    y[0] = a == a; // warns: constant_test
    y[0] = c == 256; // warns: constant_test
    y[0] = (a & 4) == 1; // warns: constant_test
    y[0] = a != 1 || a != 2; // warns: constant_test
    y[0] = a < 1 && a > 5; // warns: constant_test
    y[0] = a && 4; // warns: constant_test
    y[0] = f == NAN; // warns: constant_test
    y[0] = !a & 1; // warns: precedence
    y[0] = (a < b) == -1; // warns: constant_test
    y[0] = ~(a < b); // warns: constant_test
    y[0] = &f == 0; // warns: constant_test
    y[0] = f == 0.1; // warns: constant_test
    switch (c) { case 255: y[0] = 1; case 256: y[1] = 1; } // warns: constant_test
    y[0] = (!a & !b) + ((a < b) == 1) + (f == 0.5) + (f == 0.1f) + (y == 0) + (~((int2)a < b)).x;
    for (int i = 0; i < a; i++) { y[i] = 0; i++; } // warns: double_step
    for (int i = 0; i < a; i++) { if (y[i]) continue; i++; }
    if (a | 4) y[0] = 1; // warns: constant_test
    y[0] = f != f || c == 255 || (a & 4) == 4 || (a > 1 && a < 3) || get_global_id(0) >= 0;
    for (int i = 0; i < a; b++) y[b] = 0; // warns: endless_loop
    for (uint i = a; i >= 0; i--) y[i] = 0; // warns: endless_loop
    for (int i = 0; i < a;) y[i++] = 0;
    while (a) { if (y[b++]) break; }
}
