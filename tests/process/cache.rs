//! The cache on disk, as one process leaves it for the next.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use clasp::{Queue, Result, kernel};

use crate::child::{Child, is_child, scratch};
use crate::events;

#[kernel { __kernel void answer(__global int *x) { x[0] = 42; } }]
struct Answer;

/// Launches in a new process, and tells whether its program came from the cache.
fn hits(cache: &Path, child: Child) -> bool {
    let output = child.env("CLASP_CACHE", cache).run(|| {
        let queue = Queue::new()?;
        let mut x = queue.zeros(1)?;
        let seen = events::during(|| Answer { x: &mut x }.launch(&queue, 1))?;
        assert_eq!(queue.download(&x)?, [42]);
        println!("{seen:?}");
        Ok(())
    });
    output.is_some_and(|output| String::from_utf8_lossy(&output.stdout).contains("cache hit"))
}

/// The test's cache folder, after one process has used it; `None` in that process.
fn warm_cache() -> Option<PathBuf> {
    let cache = scratch();
    assert!(!hits(&cache, Child::new()));
    (!is_child()).then_some(cache)
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(cache.join("programs")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_damaged_entry_is_built_again() {
    let Some(cache) = warm_cache() else { return };
    let [entry] = &entries(&cache)[..] else {
        panic!("one program has one entry");
    };
    let whole = fs::read(entry).unwrap();
    let mut corrupt = whole.clone();
    corrupt[whole.len() / 2] ^= 1;
    for damaged in [&whole[..whole.len() / 2], &corrupt] {
        fs::write(entry, damaged).unwrap();
        assert!(!hits(&cache, Child::new()));
    }
    assert!(hits(&cache, Child::new()));
}

#[test]
fn a_folder_that_takes_no_files_only_costs_time() {
    // Unlike permissions, this holds for root too.
    assert!(!hits(Path::new("/dev/null/cache"), Child::new()));
}

#[test]
fn processes_may_write_one_entry_at_once() {
    let cache = scratch();
    if is_child() {
        return assert!(!hits(&cache, Child::new()));
    }
    thread::scope(|scope| {
        for child in [(); 3].map(|()| Child::new()) {
            scope.spawn(|| hits(&cache, child));
        }
    });
    assert_eq!(entries(&cache).len(), 1);
    assert!(hits(&cache, Child::new()));
}

#[test]
fn the_cache_is_in_the_platforms_folder_unless_it_is_off() {
    let home = scratch();
    let child = || Child::new().env("XDG_CACHE_HOME", &home);
    hits(Path::new("off"), child());
    if !is_child() {
        assert!(!home.join("clasp").exists() && !Path::new("off").exists());
        child().env_remove("CLASP_CACHE").run(|| Ok(()));
        assert_eq!(entries(&home.join("clasp")).len(), 1);
    }
}

#[test]
fn a_tuned_value_is_remembered_by_the_next_process() {
    let cache = scratch();
    let tune = |only_working: &str| {
        let child = Child::new().env("CLASP_CACHE", &cache);
        child.env("WORKING", only_working).run(|| -> Result<()> {
            let (queue, working) = (Queue::new()?, std::env::var("WORKING").unwrap());
            let winner = clasp::tune(&queue, "key", ["a", "b", "c"], |value| {
                let len = if value == working { 1 } else { usize::MAX };
                queue.zeros::<i32>(len).map(drop)
            })?;
            assert_eq!(winner, "b");
            Ok(())
        })
    };
    if tune("b").is_some() {
        tune("c");
    }
}
