//! The instructions of AMD's GPUs that compute one vector register from others.

use super::{Operands, Verdict, is_among, is_number, unknown_instruction, unknown_operand};

/// None of these sets a carry, a condition or the mask of active lanes.
const INSTRUCTIONS: &str = "
    v_add3_u32 v_add_f32 v_add_lshl_u32 v_alignbit_b32 v_alignbyte_b32 v_and_b32 v_and_or_b32
    v_ashrrev_i32 v_bcnt_u32_b32 v_bfe_i32 v_bfe_u32 v_bfi_b32 v_bfm_b32 v_bfrev_b32 v_dot2_f32_f16
    v_dot2_i32_i16 v_dot2_u32_u16 v_dot4_i32_i8 v_dot4_u32_u8 v_dot8_i32_i4 v_dot8_u32_u4 v_fma_f32
    v_fma_f64 v_lshl_add_u32 v_lshl_or_b32 v_lshlrev_b32 v_lshlrev_b64 v_lshrrev_b32 v_lshrrev_b64
    v_mad_f32 v_mad_i32_i24 v_mad_u32_u24 v_max3_i32 v_max3_u32 v_mbcnt_hi_u32_b32
    v_mbcnt_lo_u32_b32 v_med3_f32 v_med3_i32 v_med3_u32 v_min3_i32 v_min3_u32 v_mov_b32 v_mul_f32
    v_mul_hi_i32 v_mul_hi_u32 v_mul_lo_u32 v_not_b32 v_or3_b32 v_or_b32 v_perm_b32 v_pk_fma_f16
    v_sad_u8 v_xad_u32 v_xor3_b32 v_xor_b32";

pub(super) fn check(template: &str, operands: &mut Operands<'_>) -> Verdict {
    // A semicolon starts a comment.
    let lines = template.lines().filter_map(|line| line.split(';').next());
    for line in lines.map(str::trim).filter(|line| !line.is_empty()) {
        let (name, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        if !is_among(&name.to_ascii_lowercase(), INSTRUCTIONS) {
            return Err(unknown_instruction(name));
        }
        let position = |text: &str| operands.position(text).ok_or_else(|| unknown_operand(text));
        let mut parts = rest.split(',').map(str::trim);
        let result = position(parts.next().unwrap_or_default())?;
        for source in parts.filter(|source| !is_number(source)) {
            operands.read(position(source)?)?;
        }
        operands.write(result, true)?;
    }
    Ok(())
}
