//! Some rows of the plate on a device, between two halo rows that mirror the neighbours' edges.

use std::ops::Range;

use clasp::{Buffer, Queue, Result, kernel};

#[kernel {
    kernel void diffuse(int width, global const float *now, global float *next) {
        int x = get_global_id(0), i = (get_global_id(1) + 1) * width + x;
        float left = x > 0 ? now[i - 1] : 0, right = x < width - 1 ? now[i + 1] : 0;
        next[i] = 0.2f * (now[i] + left + right + now[i - width] + now[i + width]);
    }
}]
struct Diffuse;

#[derive(Clone, Copy)]
pub enum Side {
    Top,
    Bottom,
}

/// A halo that is never set stays at zero: the plate's cold edge.
pub struct Strip {
    width: usize,
    rows: usize,
    now: Buffer<f32>,
    next: Buffer<f32>,
}

impl Strip {
    pub fn upload(gpu: &Queue, cells: &[f32], width: usize) -> Result<Self> {
        let halo = vec![0.0; width];
        let now = gpu.upload(&[&halo, cells, &halo].concat())?;
        Ok(Self {
            width,
            rows: cells.len() / width,
            next: gpu.zeros(now.len())?,
            now,
        })
    }

    pub fn step(&mut self, gpu: &Queue) -> Result<()> {
        Diffuse {
            width: self.width as i32,
            now: &self.now,
            next: &mut self.next,
        }
        .launch(gpu, [self.width, self.rows])?;
        std::mem::swap(&mut self.now, &mut self.next);
        Ok(())
    }

    pub fn edge(&self, gpu: &Queue, side: Side) -> Result<Vec<f32>> {
        let row = match side {
            Side::Top => 1,
            Side::Bottom => self.rows,
        };
        let edge = self.now.slice(self.cells(row, 1))?;
        gpu.download(&edge)
    }

    pub fn set_halo(&mut self, gpu: &Queue, side: Side, cells: &[f32]) -> Result<()> {
        let row = match side {
            Side::Top => 0,
            Side::Bottom => self.rows + 1,
        };
        let range = self.cells(row, 1);
        let mut halo = self.now.slice_mut(range)?;
        gpu.write(&mut halo, cells)
    }

    pub fn download(&self, gpu: &Queue) -> Result<Vec<f32>> {
        let inside = self.now.slice(self.cells(1, self.rows))?;
        gpu.download(&inside)
    }

    fn cells(&self, first_row: usize, rows: usize) -> Range<usize> {
        first_row * self.width..(first_row + rows) * self.width
    }
}
