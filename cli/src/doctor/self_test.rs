//! A short use of each part of the runtime, with the shapes on which known drivers fail.

use std::thread;

use anyhow::{Result, anyhow, bail};
use clasp::{
    Buffer, Error, Float3, Grid, Image2d, ImageFormat, Local, Program, Queue, Slice, kernel,
};

use super::job::{Stop, compare, within_limits};

type SelfTest = fn(&Queue) -> Result<()>;

pub const SELF_TESTS: &[(&str, SelfTest)] = &[
    ("transfers", transfers),
    ("views_and_padding", views_and_padding),
    ("repeated_launches", repeated_launches),
    ("cached_program", cached_program),
    ("bounds_faults", bounds_faults),
    ("largest_group", largest_group),
    ("struct_layout", struct_layout),
    ("many_parameters", many_parameters),
    ("constant_memory", constant_memory),
    ("private_memory", private_memory),
    ("images", images),
    ("threads", threads),
    ("sanitizer", sanitizer),
];

#[kernel {
    kernel void add(int a, global int *y) { y[get_global_id(0)] += a + get_global_id(0); }
}]
struct Add;

fn iota(len: usize) -> Vec<i32> {
    (0..len as i32).collect()
}

fn transfers(queue: &Queue) -> Result<()> {
    // The larger size goes through the staging buffers of a discrete GPU.
    for len in [5, (8 << 20) + 3] {
        let mut expected = iota(len);
        let from = within_limits(queue.upload(&expected))?;
        let mut to = queue.zeros(len)?;
        compare("zeros", &queue.download(&to)?, &vec![0; len])?;
        queue.copy(&from, &mut to)?;
        queue.fill(&mut to.slice_mut(1..4)?, -1)?;
        expected[1..4].fill(-1);
        queue.flush()?;
        compare("download", &queue.download(&to)?, &expected)?;
        compare("future", &queue.download_async(&to).wait()?, &expected)?;
        queue.map(&to, |mapped| compare("map", mapped, &expected))??;
    }
    Ok(())
}

fn views_and_padding(queue: &Queue) -> Result<()> {
    let mut all = queue.zeros(1100)?;
    let y = &mut all.slice_mut(3..1012)?;
    Add { a: 1, y }.launch(queue, Grid::new(1009).local(16))?;
    let expected = (0..1100).map(|i| if (3..1012).contains(&i) { i - 2 } else { 0 });
    compare("`y`", &queue.download(&all)?, &Vec::from_iter(expected))
}

/// Adds to `len` zeros so many times, with no wait between.
fn add_often(queue: &Queue, len: usize, times: i32) -> Result<()> {
    let mut y = queue.zeros(len)?;
    for _ in 0..times {
        Add { a: 1, y: &mut y }.launch(queue, len)?;
    }
    let expected = Vec::from_iter((1..=len as i32).map(|sum| sum * times));
    compare("`y`", &queue.download(&y)?, &expected)
}

fn repeated_launches(queue: &Queue) -> Result<()> {
    add_often(queue, 1024, 2000)
}

/// The second program comes from the binary that the first has left in the cache.
fn cached_program(queue: &Queue) -> Result<()> {
    let source = "kernel void twice(global int *y) { y[get_global_id(0)] *= 2; }";
    let mut y = queue.upload(&[1, 2])?;
    for _ in 0..2 {
        let program = Program::from_source(queue, source)?;
        program.kernel("twice")?.arg("y", &mut y).launch(queue, 2)?;
    }
    compare("`y`", &queue.download(&y)?, &[4, 8])
}

/// Fails unless the queue has a fault to report, with these words in it.
fn expect_fault(queue: &Queue, words: &str) -> Result<()> {
    match queue.finish() {
        Err(error @ Error::Violation(_)) if error.to_string().contains(words) => Ok(()),
        Err(error) => Err(error.into()),
        Ok(()) => bail!(Stop::Wrong("a mistake went unreported".to_owned())),
    }
}

/// The pointers are of all three spaces, whose widths differ on some GPUs.
fn bounds_faults(queue: &Queue) -> Result<()> {
    #[kernel {
        kernel void scatter(global const int *at, global int *y) {
            local int tile[4];
            int i = get_local_id(0), own[2] = {i, 5};
            struct { local int *tile; int *own; global int *y; } to = {tile, own, y};
            to.tile[i] = to.own[at[i] & 1];
            to.y[at[i]] = to.tile[i];
        }
    }]
    struct Scatter;

    let scatter = |at: &[i32], all: &mut Slice<i32>| {
        let (at, y) = (&queue.upload(at)?, &mut all.slice_mut(..4)?);
        Scatter { at, y }.launch(queue, Grid::new(4).local(4))
    };
    let mut all = queue.zeros(8)?;
    scatter(&[3, 2, 1, 0], &mut all)?;
    compare("`y`", &queue.download(&all)?, &[3, 5, 1, 5, 0, 0, 0, 0])?;
    scatter(&[0, 1, 6, 3], &mut all)?;
    expect_fault(queue, "y[6]")?;
    queue.clear_fault(&all)?;
    compare("after `y`", &queue.download(&all)?[4..], &[0; 4])
}

fn largest_group(queue: &Queue) -> Result<()> {
    #[kernel {
        kernel void sum(global const int *x, local int *part, global int *total) {
            size_t l = get_local_id(0), size = get_local_size(0);
            event_t copy = async_work_group_copy(part, x + get_group_id(0) * size, size, 0);
            wait_group_events(1, &copy);
            for (size_t step = size / 2; step > 0; step /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (l < step) part[l] += part[l + step];
            }
            if (l == 0) atomic_add(total, part[0]);
        }
    }]
    struct Sum;

    let most = Sum::prepare(queue)?.with_guards()?.max_group_size();
    let size = 1
        << most
            .min(queue.device().info().max_work_item_sizes[0])
            .ilog2();
    let values = iota(3 * size);
    let (x, total) = (&queue.upload(&values)?, &mut queue.zeros(1)?);
    let part = Local::new(size);
    Sum { x, part, total }.launch(queue, Grid::new(x.len()).local(size))?;
    compare("`total`", &queue.download(total)?, &[values.iter().sum()])
}

fn struct_layout(queue: &Queue) -> Result<()> {
    #[kernel {
        typedef struct { char tag; float3 vector; short terms[5]; } Record;
        kernel void total(int n, Record record, global Record *out) {
            out[1] = record;
            for (int k = 0; k < n; k++) out[1].vector.z += record.terms[k];
            out[1].tag += (size_t)&out[1].vector % 16;
        }
    }]
    mod records {}

    let record = |z| records::Record {
        tag: 7,
        vector: Float3::from([1.0, 2.0, z]),
        terms: [1, 2, 3, 4, 5],
    };
    let (out, expected) = (&mut queue.zeros(2)?, [record(18.0)]);
    let record = record(3.0);
    records::Total { n: 5, record, out }.launch(queue, 1)?;
    compare("`out`", &queue.download(out)?[1..], &expected)
}

/// The parameters leave no room for all the hidden ones of clasp.
fn many_parameters(queue: &Queue) -> Result<()> {
    let count = queue.device().info().max_parameter_size.min(4096) / 8 - 3;
    let parameters = String::from_iter((0..count).map(|n| format!(", global const int *x{n}")));
    let last = count - 1;
    let source = format!("kernel void pick(global int *y{parameters}) {{ *y = x{last}[*x1]; }}");
    let program = Program::from_source(queue, &source)?;
    let (x, mut y) = (queue.upload(&iota(count + 1))?, queue.zeros::<i32>(1)?);
    let views = (0..count).map(|n| x.slice(n..));
    let views = views.collect::<clasp::Result<Vec<_>>>()?;
    let mut call = within_limits(program.kernel("pick"))?.arg("y", &mut y);
    for (n, view) in views.iter().enumerate() {
        call = call.arg(&format!("x{n}"), view);
    }
    within_limits(call.launch(queue, 1))?;
    drop(call);
    compare("`y`", &queue.download(&y)?, &[count as i32])
}

fn constant_memory(queue: &Queue) -> Result<()> {
    #[kernel {
        kernel void add_last(constant int *a, constant int *b, uint last, global int *y) {
            *y = a[last] + b[last];
        }
    }]
    struct AddLast;

    let len = queue.device().info().max_constant_size.min(1 << 20) as usize / 4;
    let upload = || queue.upload(&iota(len));
    let (a, b, y) = (&upload()?, &upload()?, &mut queue.zeros(1)?);
    let last = len as u32 - 1;
    within_limits(AddLast { a, b, last, y }.launch(queue, 1))?;
    compare("`y`", &queue.download(y)?, &[2 * last as i32])
}

/// A CPU's driver may run a group on the stack of the thread that waits for it.
fn private_memory(queue: &Queue) -> Result<()> {
    #[kernel {
        kernel void look_up(global int *y) {
            int table[4000];
            for (int k = 0; k < 4000; k++) table[k] = k;
            y[get_global_id(0)] = table[(uint)y[get_global_id(0)] % 4000] + 1;
        }
    }]
    struct LookUp;

    within_limits(LookUp::prepare(queue))?;
    let mut y: Buffer<i32> = queue.upload(&[3999; 16])?;
    within_limits(LookUp { y: &mut y }.launch(queue, 16))?;
    let small = thread::Builder::new().stack_size(256 << 10);
    let found = thread::scope(|scope| {
        let ended = small.spawn_scoped(scope, || queue.download(&y))?.join();
        ended.map_err(|_| anyhow!("a thread panicked"))
    })??;
    compare("`y`", &found, &[4000; 16])
}

fn images(queue: &Queue) -> Result<()> {
    #[kernel {
        kernel void flip(read_only image2d_t from, write_only image2d_t to) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagei(to, at.yx, read_imagei(from, at));
        }
    }]
    struct Flip;

    if queue.device().info().images.is_none() {
        bail!(Stop::Skip("the device has no images".to_owned()));
    }
    let pixel = |value: i32| [value; 4];
    let format = ImageFormat::RGBA_I32;
    let from = &Image2d::upload(queue, format, [3, 2], &[1, 2, 3, 4, 5, 6].map(pixel))?;
    let to = &mut Image2d::new(queue, format, [2, 3])?;
    Flip { from, to }.launch(queue, [3, 2])?;
    let expected = [1, 4, 2, 5, 3, 6].map(pixel);
    compare("`to`", &queue.download_image(to)?, &expected)
}

/// One kernel runs over different grids at once, each on a thread and a queue of its own.
fn threads(queue: &Queue) -> Result<()> {
    thread::scope(|scope| {
        let start = |len| scope.spawn(move || add_often(&Queue::on(queue.device())?, len, 200));
        for thread in [64, 128, 192, 256].map(start) {
            thread.join().map_err(|_| anyhow!("a thread panicked"))??;
        }
        Ok(())
    })
}

fn sanitizer(queue: &Queue) -> Result<()> {
    #[kernel {
        kernel void place(global const int *at, global int *y) {
            y[at[get_global_id(0)]] = get_global_id(0);
        }
    }]
    struct Place;

    let queue = &queue.sanitized()?;
    let (at, y) = (&queue.upload(&[2, 0, 1])?, &mut queue.zeros(3)?);
    Place { at, y }.launch(queue, 3)?;
    compare("`y`", &queue.download(y)?, &[1, 2, 0])?;
    let at = &queue.upload(&[2, 0, 2])?;
    Place { at, y }.launch(queue, 3)?;
    expect_fault(queue, "race")
}
