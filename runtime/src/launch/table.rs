//! The buffer through which an entry point gets what its parameters cannot hold.

use clasp_backend::{self as backend, FAULT_BYTES, Slot};
use clasp_frontend::analyse::Launch;

use super::inputs::Inputs;
use crate::Result;
use crate::driver::{self, Context, Mem};
use crate::fault::FaultRecord;

const WORD: usize = size_of::<u64>();

/// The table of one launch. The driver keeps its buffer until the launch has ended.
pub(super) struct Table {
    pub mem: Mem,
    /// The byte offset of the fault record in it, if the launch is guarded.
    record: Option<usize>,
}

impl Table {
    #[cold]
    pub fn new(context: &Context, layout: &backend::Table, inputs: &Inputs) -> Result<Self> {
        let (mut words, mut record) = (vec![0; layout.bytes as usize / WORD], None);
        for &(slot, offset) in &layout.slots {
            let value = match slot {
                Slot::Argument(at) => &inputs.words[inputs.bound[usize::from(at)].words()],
                Slot::Hidden(input) => &[inputs.get(input)][..],
                Slot::Grid => &inputs.geometry.mask,
                Slot::Faults => {
                    record = Some(offset as usize);
                    continue;
                }
                Slot::ShadowWord(at) => &inputs.shadow.words[usize::from(at)..][..1],
                Slot::FaultsStart
                | Slot::FaultFlag
                | Slot::Words { .. }
                | Slot::Table
                | Slot::Shadow => {
                    unreachable!("no table holds {slot:?}")
                }
            };
            words[offset as usize / WORD..][..value.len()].copy_from_slice(value);
        }
        let mem = Mem::holding(context, &words)?;
        Ok(Self { mem, record })
    }

    /// After the launch, copies its fault to where the queue looks for it.
    #[cold]
    pub fn pass_on_fault(
        &self,
        to: FaultRecord<'_>,
        command: driver::EnqueueArgs<'_>,
    ) -> Result<()> {
        self.record.map_or(Ok(()), |at| {
            command.copy(&self.mem, at..at + FAULT_BYTES, to.mem(), to.offset())
        })
    }
}
