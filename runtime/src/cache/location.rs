//! Where the cache is.

use std::env;
use std::path::PathBuf;

/// The folder that `CLASP_CACHE` names, or else `clasp` in the platform's cache folder.
pub fn root() -> Option<PathBuf> {
    let Some(setting) = env::var_os("CLASP_CACHE") else {
        return Some(platform_cache()?.join("clasp"));
    };
    let is_off = ["", "0", "off", "no", "none", "false"]
        .iter()
        .any(|word| setting.eq_ignore_ascii_case(word));
    (!is_off).then(|| setting.into())
}

fn platform_cache() -> Option<PathBuf> {
    let folder = |name| Some(PathBuf::from(env::var_os(name)?)).filter(|path| path.is_absolute());
    if cfg!(windows) {
        folder("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(folder("HOME")?.join("Library/Caches"))
    } else {
        folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))
    }
}
