//! The syntax of the attribute and of the item that it stands on.

mod arguments;
mod item;
mod values;

pub use arguments::{Arguments, SourceForm};
pub use item::{Item, Kind};
pub use values::{GenericType, ParameterName, TypeMapping};
