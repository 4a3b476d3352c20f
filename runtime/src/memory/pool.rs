//! Dropped buffers, kept for reuse: allocating on a GPU costs far more than a launch.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::order::Order;
use crate::driver::{CommandQueue, Mem};
use crate::sync::lock;

/// Keeps the search short, and small buffers from piling up.
const MAX_BLOCKS: usize = 128;

/// Memory as the driver sees it, and the work that may still be running on it.
pub(crate) struct Block {
    pub(crate) mem: Mem,
    pub(crate) bytes: usize,
    pub(crate) order: Order,
}

pub(crate) struct Pool(Mutex<State>);

struct State {
    /// Oldest first.
    blocks: VecDeque<Block>,
    bytes: usize,
    limit: usize,
}

impl Pool {
    pub(crate) fn new(limit: usize) -> Self {
        Self(Mutex::new(State {
            blocks: VecDeque::new(),
            bytes: 0,
            limit,
        }))
    }

    /// A buffer of exactly this size that no other queue is working on. A larger one would hide
    /// overruns from Oclgrind, and could pass the device's limit for `__constant` arguments.
    pub(super) fn take(&self, bytes: usize, queue: &Arc<CommandQueue>) -> Option<Mem> {
        let mut state = lock(&self.0);
        let fits = |block: &Block| block.bytes == bytes && block.order.is_free_for(queue);
        let index = state.blocks.iter().rposition(fits)?;
        state.bytes -= bytes;
        state.blocks.remove(index).map(|block| block.mem)
    }

    pub(super) fn put(&self, block: Block) {
        let mut state = lock(&self.0);
        if block.bytes <= state.limit {
            let room = state.limit - block.bytes;
            state.shrink(room, MAX_BLOCKS - 1);
            state.bytes += block.bytes;
            state.blocks.push_back(block);
        }
    }

    /// Releases the buffers that only this queue could have reused.
    pub(crate) fn forget(&self, queue: &Arc<CommandQueue>) {
        let mut state = lock(&self.0);
        state.blocks.retain(|block| !block.order.is_owned_by(queue));
        state.bytes = state.blocks.iter().map(|block| block.bytes).sum();
    }

    pub(crate) fn bytes(&self) -> usize {
        lock(&self.0).bytes
    }

    pub(crate) fn set_limit(&self, limit: usize) {
        let mut state = lock(&self.0);
        state.limit = limit;
        state.shrink(limit, MAX_BLOCKS);
    }

    pub(crate) fn clear(&self) {
        lock(&self.0).shrink(0, 0);
    }
}

impl State {
    fn shrink(&mut self, bytes: usize, blocks: usize) {
        while (self.bytes > bytes || self.blocks.len() > blocks)
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.bytes -= oldest.bytes;
        }
    }
}
