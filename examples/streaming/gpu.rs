//! Chunks of data on their way through the device. The benchmark runs this same code.

use clasp::{Buffer, Pinned, Queue, Result, kernel, shared};
use clasp_examples::random;
use futures::future::try_join_all;

#[shared]
pub const SHIFT: u32 = 15;
#[shared]
pub const FACTOR: u32 = 0x2c1b_3c6d;

#[kernel {
    kernel void scramble(uint rounds, global uint *words) {
        uint word = words[get_global_id(0)];
        for (uint i = 0; i < rounds; i++) word = (word ^ word >> SHIFT) * FACTOR + i;
        words[get_global_id(0)] = word;
    }
}]
#[kernel(import(SHIFT, FACTOR))]
struct Scramble;

/// Page-locked host memory, which a GPU copies from and to while it computes.
pub type Chunk = Pinned<u32>;

pub fn random_chunk(gpu: &Queue, len: usize, seed: usize) -> Result<Chunk> {
    let mut chunk = gpu.pinned(len)?;
    chunk.copy_from_slice(&random::words(len, seed as u64));
    Ok(chunk)
}

/// A queue, and room on the device for one chunk.
pub struct Lane {
    queue: Queue,
    words: Buffer<u32>,
    rounds: u32,
}

impl Lane {
    pub fn new(gpu: &Queue, len: usize, rounds: u32) -> Result<Self> {
        let queue = Queue::on(gpu.device())?;
        Ok(Self {
            words: queue.zeros(len)?,
            queue,
            rounds,
        })
    }

    /// Takes the chunks through one step after another.
    pub fn in_sequence(&mut self, chunks: &mut [Chunk]) -> Result<()> {
        for chunk in chunks {
            self.queue.write(&mut self.words, chunk)?;
            self.scramble()?;
            self.queue.read(&self.words, chunk)?;
        }
        Ok(())
    }

    /// The same steps as a future. Each transfer owns its chunk, and hands it back when it ends.
    async fn stream(&mut self, chunks: Vec<Chunk>) -> Result<Vec<Chunk>> {
        let mut done = Vec::new();
        for chunk in chunks {
            let upload = self.queue.write_async(&mut self.words, chunk);
            self.scramble()?;
            done.push(self.queue.read_async(&self.words, upload.await?).await?);
        }
        Ok(done)
    }

    fn scramble(&mut self) -> Result<()> {
        let len = self.words.len();
        Scramble {
            rounds: self.rounds,
            words: &mut self.words,
        }
        .launch(&self.queue, len)
    }
}

/// Shares the chunks among the lanes, so that one uploads while another computes and a third downloads.
pub async fn overlapped(lanes: &mut [Lane], chunks: Vec<Chunk>) -> Result<Vec<Chunk>> {
    let share = chunks.len().div_ceil(lanes.len());
    let mut chunks = chunks.into_iter();
    let streams = lanes
        .iter_mut()
        .map(|lane| lane.stream(chunks.by_ref().take(share).collect()));
    Ok(try_join_all(streams).await?.into_iter().flatten().collect())
}
