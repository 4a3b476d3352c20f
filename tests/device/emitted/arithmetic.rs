//! Arithmetic and built-in functions have a result for all operands.

use clasp::Result;

use super::gives;

#[test]
fn arithmetic_that_c_leaves_undefined_has_a_result() -> Result<()> {
    let body = "
        int most = in[0], zero = in[1], least = most + 1, steps = most;
        out[0] = most + 1 > most;
        out[1] = 7 / zero + 7 % zero;
        out[2] = least / (zero - 1);
        out[3] = (int)(4.0f * most);
        out[4] = convert_int2((float2)(-4.0f * most)).y;
        out[5] = ((int2)(6, least) / (int2)(zero, zero - 1)).y;
        out[6] = (steps++, steps > most);
        out[7] = -least < 0;";
    let (most, least) = (i32::MAX, i32::MIN);
    gives(
        "",
        body,
        &[most, 0],
        &[0, 0, least, most, least, least, 0, 1],
    )
}

#[test]
fn built_ins_have_a_result_at_their_edges() -> Result<()> {
    let body = "
        int zero = in[0], least = in[1];
        out[0] = __builtin_abs(least) < 0;
        out[1] = (int)abs(least) < 0;
        out[2] = __builtin_clz(zero) + __builtin_ctzl(zero);
        out[3] = __builtin_ctz(zero + 8);
        out[4] = mul24(zero - 3, 5);";
    gives("", body, &[0, i32::MIN], &[1, 1, 96, 3, -15])
}

#[test]
fn an_aligned_store_of_three_halves_leaves_the_fourth() -> Result<()> {
    let body = "out[1] = out[3] = 7 << 16;
        vstorea_half3((float3)(0), 0, (__global half *)out);
        vstorea_half3_rtz((float3)(0), in[0] & 1, (__global half *)out);";
    gives("", body, &[1], &[0, 7 << 16, 0, 7 << 16])
}

#[test]
fn signed_built_ins_keep_the_sign_of_a_result_that_wraps() -> Result<()> {
    let body = "int most = in[0] & INT_MAX, least = in[1];
        out[0] = mad_hi(most, most, most) < 0;
        out[1] = (int)abs((int4)(least)).y < 0;
        out[2] = abs_diff(INT_MIN, INT_MAX);
        int4 a = (int4)(most, most, -3, 1 << 16), b = (int4)(2, -2, 5, 1 << 15);
        vstore4(mad_sat(a, b, (int4)(least, -5, -1, -2)), 1, out);
        out[3] = mad_sat((long)least << 32, -2L, -1L) == LONG_MAX;";
    let (most, least) = (i32::MAX, i32::MIN);
    let expected = [1, 1, -1, 1, most - 1, least, -16, most - 1];
    gives("", body, &[most, least], &expected)
}

#[test]
fn an_unsigned_product_saturates() -> Result<()> {
    let body = "uint most = in[0], two = in[1];
        uint4 a = (uint4)(most, most, 1u << 31, 3), b = (uint4)(most, two, 1, 5);
        vstore4(as_int4(mad_sat(a, b, (uint4)(two, most, 5, most - 16))), 0, out);
        out[4] = mad_sat(most, most, most / two);
        out[5] = mad_sat(upsample(most, 0u), (ulong)two, 1ul) == ULONG_MAX;";
    gives("", body, &[-1, 2], &[-1, -1, i32::MIN + 5, -2, -1, 1])
}

#[test]
fn built_ins_have_a_result_outside_their_domain() -> Result<()> {
    let body = "int big = in[0];
        out[0] = clamp(5, big, 1);
        out[1] = mul24(big, 2);
        out[2] = mad24(big, 2, 1);
        out[3] = 1 << (big + 33);
        out[4] = get_local_size(big) + get_group_id(big);";
    gives("", body, &[1 << 25], &[1, 1 << 26, (1 << 26) + 1, 2, 1])
}

/// PoCL 3 crashed on this under the sanitizer, where it converts the values only once.
#[test]
fn vectors_of_halves_may_lie_at_any_half() -> Result<()> {
    let body = "__local short room[33];
        float16 values = convert_float16(vload16(0, in));
        vstore_half16(values, 0, (__local half *)room + 1);
        vstore_half16(values, 1, (__local half *)room + 1);
        out[0] = room[1 + (in[0] & 31)];
        out[1] = vload_half8(3, (__local half *)room + 1).s7;";
    gives("", body, &Vec::from_iter(1..=16), &[0x4000, 16])
}

#[test]
fn a_half_is_read_as_a_short_vector_stored_it() -> Result<()> {
    let body = "__global half *halves = (__global half *)(out + 4), *same = halves + (in[0] & 1);
        float before = vload_half(0, same);
        vstore_half2((float2)(in[1]), 0, halves);
        float first = vload_half(0, same);
        vstorea_half2_rtz((float2)(in[2]), 0, halves);
        float second = vload_half(0, same);
        vstore_half3((float3)(in[3]), 0, halves);
        float third = vload_half(0, same);
        vstorea_half3((float3)(in[4]), 0, halves);
        vstore4(convert_int4((float4)(first, second, third, vload_half(0, same)) + before), 0, out);";
    gives("", body, &[0, 2, 3, 4, 5], &[2, 3, 4, 5])
}

#[test]
fn a_nan_converts_to_zero() -> Result<()> {
    let body = "float nan = as_float(in[0]);
        out[0] = convert_int_sat(nan) | convert_int4_sat_rte((float4)nan).y;
        out[1] = convert_uint_sat(nan) | convert_uint4_sat((float4)-nan).y;
        out[2] = convert_long_sat(nan) || convert_ulong2_sat((float2)nan).y;
        out[3] = convert_uint_sat(as_float(in[1]));";
    let input = [f32::NAN, f32::INFINITY].map(|value| value.to_bits() as i32);
    gives("", body, &input, &[0, 0, 0, -1])
}

#[test]
fn a_large_angle_leaves_the_other_lanes_alone() -> Result<()> {
    let body =
        "float2 angles = (float2)(1.0f / in[0], in[1]), scale = (float2)(in[0], 100), cosines[2];
        vstore2(convert_int2_rte(sin(angles) * scale), 0, out);
        vstore2(convert_int2_rte(tan(angles) * scale), 1, out);
        vstore2(convert_int2_rte(sincos(angles, cosines + (in[0] & 1)) * scale), 2, out);
        vstore2(convert_int2_rte((cos(angles) + cosines[0]) * scale), 3, out);";
    let expected = [1, -78, 1, -124, 1, -78, 1 << 17, 125];
    gives("", body, &[1 << 16, 1 << 24], &expected)
}
