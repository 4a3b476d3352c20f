//! `bytemuck`. The vectors and the generated types get its traits where they are declared.

use bytemuck::{Pod, Zeroable};

use crate::{Enum, Raw};

// SAFETY: it is a number and nothing else.
unsafe impl<E: Enum<Number: Pod>> Zeroable for Raw<E> {}
// SAFETY: the same.
unsafe impl<E: Enum<Number: Pod>> Pod for Raw<E> {}
