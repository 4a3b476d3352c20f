//! The drivers that clasp treats apart. Each use says why.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Brand {
    Nvidia,
    Oclgrind,
    Pocl,
    Rusticl,
    Other,
}

impl Brand {
    pub(crate) fn of(platform_name: &str) -> Self {
        match platform_name {
            "Oclgrind" => Self::Oclgrind,
            "Portable Computing Language" => Self::Pocl,
            "rusticl" => Self::Rusticl,
            name if name.contains("NVIDIA") => Self::Nvidia,
            _ => Self::Other,
        }
    }
}
