//! The field type for each kind of parameter.

use clasp::half::f16;
use clasp::{Char16, Float3, Float4, Grid, Local, Queue, Result, Ulong2, kernel};

#[test]
fn types_are_inferred_from_the_fields() -> Result<()> {
    #[kernel {
        __kernel void saxpy(float a, __global const float *x, __global float *y) {
            size_t i = get_global_id(0);
            y[i] += a * x[i];
        }
    }]
    struct Saxpy;

    let gpu = Queue::new()?;
    let x = gpu.upload(&[1.0, 2.0, 3.0])?;
    let mut y = gpu.zeros(3)?;
    Saxpy {
        a: 2.0,
        x: &x,
        y: &mut y,
    }
    .launch(&gpu, 3)?;
    assert_eq!(gpu.download(&y)?, [2.0, 4.0, 6.0]);
    Ok(())
}

#[test]
fn numbers_and_vectors_arrive_by_value() -> Result<()> {
    #[kernel {
        void kernel f(char a, unsigned char b, short int c, ushort d, signed e, unsigned f_,
                      long g, unsigned long h, const float i, float3 j, char16 k, ulong2 l,
                      long global *restrict OUT, int unused) {
            long all[] = { a, b, c, d, e, f_, g, h, i, j.z, k.sf, l.y };
            for (int n = 0; n < 12; n++) OUT[n] = all[n];
        }
    }]
    struct Values;

    let queue = Queue::new()?;
    let mut out = queue.zeros(12)?;
    Values {
        a: i8::MIN,
        b: u8::MAX,
        c: i16::MIN,
        d: u16::MAX,
        e: i32::MIN,
        f_: u32::MAX,
        g: i64::MIN,
        h: 1_u64 << 62,
        i: 9.0_f32,
        j: Float3::from([0.0, 0.0, 10.0]),
        k: Char16::from(std::array::from_fn(|lane| lane as i8)),
        l: Ulong2::from([0, 12]),
        OUT: &mut out,
        unused: 0,
    }
    .launch(&queue, 1)?;
    let found = queue.download(&out)?;
    assert_eq!(
        found[..6],
        [-128, 255, -32768, 65535, -(1 << 31), (1 << 32) - 1]
    );
    assert_eq!(found[6..], [i64::MIN, 1 << 62, 9, 10, 15, 12]);
    Ok(())
}

#[test]
fn pointers_take_slices_of_what_they_point_to() -> Result<()> {
    #[kernel {
        __kernel void f(__constant half *halves, global const void *bytes,
                        int const global (*rows)[2], __global const float3 *points,
                        __local float *scratch, __global float *out) {
            scratch[1] = vload_half(1, halves);
            out[0] = scratch[1];
            out[1] = ((global const uchar *)bytes)[2];
            out[2] = rows[1][0];
            out[3] = points[1].x;
        }
    }]
    struct Pointers;

    let queue = Queue::new()?;
    let mut out = queue.zeros(4)?;
    Pointers {
        halves: &queue.upload(&[f16::ZERO, f16::from_f32(1.5)])?,
        bytes: &queue.upload(&[0_u8, 0, 2])?,
        rows: &queue.upload(&[[0, 0], [3, 0]])?,
        points: &queue.upload(&[Float3::splat(0.0), Float3::splat(4.0)])?,
        scratch: Local::new(2),
        out: &mut out,
    }
    .launch(&queue, Grid::new(1).local(1))?;
    assert_eq!(queue.download(&out)?, [1.5, 2.0, 3.0, 4.0]);
    Ok(())
}

#[test]
fn records_and_enums_are_generated() -> Result<()> {
    #[kernel {
        typedef enum { SLOW = -1, FAST = 4 } Mode;
        union Bits { float number; uint word; };
        struct __attribute__((packed)) Header { char tag; float4 color; };
        typedef struct record_s {
            struct Header header;
            union Bits bits;
            Mode mode;
            char small;
            int late __attribute__((aligned(64)));
            struct { short x[40]; } inner;
        } Record;
        struct Flag { bool is_set; };
        __kernel void f(Record in, Mode mode, __global Record *out, __global struct Flag *flag) {
            *out = in;
            out->header.color.w += in.header.tag;
            out->bits.number = 1.0f;
            out->mode = mode;
            out->late += in.inner.x[39];
            flag->is_set = in.mode == SLOW;
        }
    }]
    struct Records;

    let queue = Queue::new()?;
    let mut record = record_s {
        header: Header {
            tag: 2,
            color: Float4::splat(1.0),
        },
        mode: Mode::SLOW,
        late: 30.into(),
        ..Record::default()
    };
    record.inner.x[39] = 3;
    let (mut out, mut flag) = (queue.zeros(1)?, queue.zeros(1)?);
    Records {
        in_: record,
        mode: Mode::FAST,
        out: &mut out,
        flag: &mut flag,
    }
    .launch(&queue, 1)?;

    let found = queue.download(&out)?[0];
    assert_eq!(
        found.header,
        Header {
            tag: 2,
            color: [1.0, 1.0, 1.0, 3.0].into()
        }
    );
    // SAFETY: the kernel has written all four bytes.
    assert_eq!(unsafe { found.bits.word }, 1.0_f32.to_bits());
    assert_eq!((found.mode, found.late.get()), (Mode(4), 33));
    assert_eq!(queue.download(&flag)?, [Flag { is_set: 1 }]);
    Ok(())
}

#[test]
fn launchers_side_by_side_share_their_c_types() -> Result<()> {
    #[kernel {
        struct Cell { int value; };
        __kernel void fill(__global struct Cell *cells) { cells->value = 4; }
    }]
    struct Fill;

    #[kernel {
        struct Cell { int value; };
        __kernel void square(__global struct Cell *cells) { cells->value *= cells->value; }
    }]
    struct Square;

    #[kernel {
        struct Cell { float other; };
        __kernel void f(__global struct Cell *cells) { cells->other = 1; }
    }]
    struct Unrelated;

    let queue = Queue::new()?;
    let (mut cells, mut others) = (queue.zeros(1)?, queue.zeros(1)?);
    Fill { cells: &mut cells }.launch(&queue, 1)?;
    Square { cells: &mut cells }.launch(&queue, 1)?;
    Unrelated { cells: &mut others }.launch(&queue, 1)?;
    assert_eq!(queue.download(&cells)?, [Cell { value: 16 }]);
    assert_eq!(queue.download(&others)?, [UnrelatedCell { other: 1.0 }]);
    Ok(())
}

#[kernel {
    struct Option { int type, self; };
    typedef struct { struct Option match; } u32;
    enum grid { COARSE = 1 };
    struct Cell { int value; };
    __kernel void cell(int in, int in_, u32 fn, enum grid queue, __global struct Cell *launch) {
        launch->value = in + in_ + fn.match.self + queue;
    }
    __kernel void self(void) {}
    __kernel void no_op(void) {}
    __kernel void noOp(void) {}
}]
mod names {}

#[test]
fn names_that_rust_cannot_use_get_an_underscore() -> Result<()> {
    let queue = Queue::new()?;
    let mut out = queue.zeros(1)?;
    let fn_ = names::u32_ {
        match_: names::Option {
            type_: 0,
            self_: 100,
        },
    };
    let mut cell = names::Cell {
        in__: 1000,
        in_: 10,
        fn_,
        queue: names::grid_::COARSE,
        launch: &mut out,
    };
    cell.launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [names::Cell_ { value: 1111 }]);
    names::Self_.launch(&queue, 1)?;
    names::NoOp {}.launch(&queue, 1)?;
    names::NoOp_.launch(&queue, 1)
}

#[test]
fn a_refused_kernel_still_has_an_unchecked_launch() -> Result<()> {
    #[kernel {
        __kernel void f(__global int *out) { *(__global int *)((size_t)out + 4) = 7; }
    }]
    struct Forged;

    let queue = Queue::new()?;
    let mut out = queue.zeros(2)?;
    // SAFETY: the address is that of the second of two elements.
    unsafe { Forged { out: &mut out }.launch_unchecked(&queue, 1)? };
    assert_eq!(queue.download(&out)?, [0, 7]);
    Ok(())
}
