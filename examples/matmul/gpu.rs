//! The matrix product on the device. The benchmark runs this same code.

use clasp::{Buffer, DeviceKind, Float4, Grid, Queue, Result, kernel};

#[kernel(path = "matmul/matmul.cl", specialize(ROWS: i32 = 8, QUADS: i32 = 2))]
pub struct Matmul;

/// A row-major matrix, with each row padded with zeros to whole quads.
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub quads: Buffer<Float4>,
}

impl Matrix {
    pub fn zeros(gpu: &Queue, rows: usize, columns: usize) -> Result<Self> {
        let quads = gpu.zeros(rows * columns.div_ceil(4))?;
        Ok(Self {
            rows,
            columns,
            quads,
        })
    }

    pub fn upload(gpu: &Queue, values: &[f32], columns: usize) -> Result<Self> {
        let quads: Vec<Float4> = values
            .chunks(columns)
            .flat_map(|row| row.chunks(4))
            .map(|quad| std::array::from_fn(|i| quad.get(i).copied().unwrap_or(0.0)).into())
            .collect();
        Ok(Self {
            rows: values.len() / columns,
            columns,
            quads: gpu.upload(&quads)?,
        })
    }

    pub fn download_row(&self, gpu: &Queue, row: usize) -> Result<Vec<f32>> {
        let pitch = self.columns.div_ceil(4);
        let row = self.quads.slice(row * pitch..(row + 1) * pitch)?;
        let values = gpu.download(&row)?.into_iter().flat_map(Float4::to_array);
        Ok(values.take(self.columns).collect())
    }
}

/// How much of the product each work-item computes.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    rows: usize,
    quads: usize,
}

impl Tiling {
    /// Tries the tilings on these matrices, the first time that this device meets their shape.
    pub fn tune(gpu: &Queue, a: &Matrix, b: &Matrix, c: &mut Matrix) -> Result<Self> {
        // The large tiles need a GPU's registers, and would take a CPU's driver long to build.
        let candidates: &[_] = match gpu.device().info().kind {
            DeviceKind::Gpu => &[(4, 1), (4, 2), (8, 2), (8, 4), (16, 2)],
            _ => &[(4, 1), (4, 2)],
        };
        let tilings = candidates.iter().map(|&(rows, quads)| Self { rows, quads });
        let key = format!("matmul {} {} {}", a.rows, a.columns, b.columns);
        clasp::tune(gpu, key, tilings, |tiling| {
            tiling.launcher(a, b, c).launch(gpu, tiling.grid(a, b))
        })
    }

    pub fn launcher<'a>(self, a: &'a Matrix, b: &'a Matrix, c: &'a mut Matrix) -> Matmul<'a> {
        Matmul {
            m: a.rows as i32,
            k: a.columns as i32,
            n: b.columns as i32,
            a: &a.quads,
            b: &b.quads,
            c: &mut c.quads,
            ROWS: self.rows as i32,
            QUADS: self.quads as i32,
        }
    }

    pub fn grid(self, a: &Matrix, b: &Matrix) -> Grid {
        let items = [
            b.columns.div_ceil(4 * self.quads),
            a.rows.div_ceil(self.rows),
        ];
        // The local size is the kernel's `reqd_work_group_size`.
        Grid::new(items).round_up()
    }
}
