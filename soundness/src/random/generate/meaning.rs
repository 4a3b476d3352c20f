//! Statements whose result is defined, but easy for a back end to get wrong.

use super::Generator;

/// Declarations that the statements use. No padding follows an array, since Oclgrind takes a copy of
/// that for an access past the array's end.
pub const HELPERS: &str = "\
typedef struct { short pair[2]; Range range; int4 quad; } Nest;
typedef struct __attribute__((packed)) { char tag; int value; short2 pair; } Tight;
typedef struct { char low; short middle; char high; } Narrow;
typedef union { uint word; uchar bytes[4]; ushort2 halves; } Word;
Nest swapped(Nest nest) { nest.range = (Range){nest.range.count, nest.range.first}; nest.quad = nest.quad.wzyx; return nest; }
int bumped(int *counter) { return ++*counter; }
";

/// In each, `A`, `B` and `C` stand for any `int`s.
const STATEMENTS: &[&str] = &[
    "Nest a = {{1, C}, {A, B}, (int4)(A, 2, B, 4)}, b = swapped(a); a.quad.x = 9; sum += b.range.first - b.quad.w + a.pair[1];",
    "Nest a = {.quad = C, .range.count = A}; a = swapped(swapped(a)); sum += swapped(a).range.first + a.quad.z + a.pair[B & 1];",
    "Tight t[2] = {{A, B, (short2)(C)}}; t[1] = t[0]; t[A & 1].value += 3; t[1].pair.y--; sum += t[1].value + t[1].pair.y + t[0].tag;",
    "Narrow t[3] = {{A, B, C}, {1, 2, 3}}, u = t[A & 1]; t[2 - (B & 1)] = u; sum += t[2].middle + t[1].high + u.low;",
    "char t[3] = {1, 2, 3}; uchar2 u[2] = {(uchar2)(4), (uchar2)(5, 6)}; t[A & 1] = B; u[B & 1].y = C; sum += t[C & 1] + u[A & 1].y;",
    "Range r = {A, B}; sum += ((int *)&r)[C & 1];",
    "sum += (size_t)&((Span *)0)->length + (size_t)&((Nest *)0)->pair[1];",
    "Word w = {A}; w.bytes[B & 3] = C; w.halves.y ^= 1; sum += w.word;",
    "int4 v = (int4)(A, B, C, 1); v.zx = v.xy; v.odd += v.even; v.hi.y++; sum += v.x + 3 * v.y + 5 * v.z + 7 * v.w;",
    "int8 v = A; v[B & 7] = C; v.s1357 -= v.lo; sum += v[C & 7] + v.s3;",
    "int3 v = (int3)(A, B, C), w = v.zxy; v = v < w ? v : w * 2; sum += v.x ^ v.y ^ v.z;",
    "char4 v = (char4)(A, B, C, -128); v = -v * v >> (char4)(1, 9, 3, 0); sum += as_int(v) + any(v) + all(v);",
    "uchar c = A; c += B; c <<= 1; c /= (C & 3) + 1; short s = C; s *= A & 255; sum += c + s--; sum += s;",
    "bool b = A & 2; b += B & 1; b ^= C & 1; int2 v = b; sum += b + v.x + !b;",
    "int c = 0; if (((A & 1) && bumped(&c)) || ((B & 1) && bumped(&c) > 1)) c += 10; sum += c;",
    "int c = A & 3, d = (B & 1) ? bumped(&c) : (c += 2, c * 2); sum += c + 5 * d;",
    "int c = 0, t = 0, u = 0; if (A & 1) { if (n & 1) t = *table; else u = primes[n & 3]; c = primes[t & 3]; } \
     else { if (n & 2) t = primes[1]; else u = *table; c = primes[~t & 3]; } sum += c + u;",
    "int c = ({ int t = A & 7; while (t > 2) t -= 2; t; }); sum += (c ?: B) + sizeof(c++);",
    "int c = 0; for (int e = 0; bumped(&c) < 4 && e < (A & 7); e += bumped(&c) & 1) if (B & 1) continue; sum += c;",
    "int c = A & 3; do { if (c == (B & 3)) continue; sum += c; } while (c++ < 3);",
    "int t[3] = {A, B}, *p = t; *p++ += 1; *p++ ^= C; p[-1]--; sum += t[0] + t[1] + (p - t) + (p > t);",
    "int t[2][3] = {{A}, [1][2] = B}, (*row)[3] = t; row[C & 1][1] = 5; sum += t[1][1] + t[1][2] + **t;",
    "Range r = {A, B}; (&r.first)[C & 1] += 3; sum += (&r.first)[A & 1] - r.count;",
    "float f[2] = {A & 7, B & 7}; ((int *)f)[C & 1] ^= 1 << 31; sum += as_int(f[0]) + as_int(f[A & 1]);",
    "sum += ((int[]){A, B, C, 7})[A & 3] + \"text\"[B & 3];",
    "long l = (long)A * B; ulong u = l; sum += (l >> 35) + (u >> 61) + (int)(u % 1000003) + mul_hi(l, (long)C);",
    "float f = (A & 1023) * 0.25f - 9; float2 g = (float2)(f, B & 7); g.y += g.x; sum += (int)f + convert_int_rte(g.y) + convert_uchar_sat(f);",
    "float f = (A & 63) - 20.5f; sum += (int)(floor(f) + 2 * ceil(f) + 4 * trunc(f) + 8 * rint(f) + 16 * round(f) + clamp(f, -3.0f, 4.0f) * 2 + max(f, 1.5f) * 2);",
    "sum += mul24((A & 4095) - 2000, (B & 4095) - 9) + clamp(A, -5, B & 255) + abs((short)C) + mad_sat((short)A, (short)B, (short)C);",
    "sum += mad_sat((A & INT_MAX) | 0x40000000, 2, INT_MIN + (B & 7));",
    "uint4 v = shuffle2((uint2)(A, B), (uint2)(C, 7), (uint4)(A, B, C, 2)); sum += v.x + (v.y >> 1) + rotate(v.z, v.w);",
    "sum += upsample((char)A, (uchar)B) + bitselect(A, B, C) + rhadd(A, C) + popcount(B) + (int)abs_diff((char)A, (char)C);",
];

impl Generator {
    pub fn computation(&mut self) {
        let [a, b, c] = [(); 3].map(|()| self.wild(1));
        let statement = self.pick(STATEMENTS);
        // The block's own names would hide those in the values.
        self.line(&format!(
            "{{ const int A = {a}, B = {b}, C = {c}; {{ {statement} }} }}"
        ));
    }
}
