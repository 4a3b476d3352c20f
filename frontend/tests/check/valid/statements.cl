void nothing(void) {}

int control(int n, global int *out) {
    if (n < 0) return -1;
    else if (n) n--;
    else { goto done; }
#pragma unroll 2
    for (int i = 0, j = n; i < j; i++, j--) {
        int i = j;
        if (i & 1) continue;
    }
    __attribute__((opencl_unroll_hint(4))) while (out) break;
    do n /= 2; while (n > 8);
    for (;;) switch ((char)n) {
        case 0:
        case 'a' ... 'z':
            n++;
            __attribute__((fallthrough));
        default:
            if (n) case -1: goto done;
    }
done:
    __asm__ volatile("" : [value] "=r"(n) : "r"(out[0]) : "memory");
    return ({ if (n > 100) goto done; n; });
}

void forwards(void) { return nothing(); }

int within(int n) {
    n = ({ again: if (--n > 9) goto again; ({ if (n) goto out; n; }); });
out:
    return n;
}
