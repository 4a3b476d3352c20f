use std::fs::File;

use super::*;

fn cache_in(folder: &tempfile::TempDir, capacity: u64) -> Cache {
    let folder = folder.path().join("entries");
    Cache { folder, capacity }
}

fn sample_key(fields: &[&'static str]) -> Key {
    Key::of([&["Platform", "OpenCL 3.0", "Device", "1.0"], fields].concat())
}

#[test]
fn a_program_of_format_1_opens() {
    let key = sample_key(&["-cl-std=CL1.2", "__kernel void f() {}\n"]);
    let value = entry::decode(include_bytes!("samples/program-v1.clasp"), &key.0);
    assert_eq!(value, Some(&b"\x7fbinary"[..]));
}

#[test]
fn a_tuning_result_of_format_1_opens() {
    let key = sample_key(&["tile", "8", "16", "32"]);
    let value = entry::decode(include_bytes!("samples/tuning-v1.clasp"), &key.0);
    assert_eq!(value, Some(&b"16"[..]));
}

#[test]
fn fields_do_not_run_together() {
    assert!(Key::of(["ab", "c"]) != Key::of(["a", "bc"]));
}

#[test]
fn the_least_recently_used_entry_makes_room() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let cache = cache_in(&folder, 2500);
    let keys = ["used again", "unused", "new"].map(|name| Key::of([name]));
    for (key, hours) in keys.iter().zip([2, 1]) {
        cache.put(key, &|| Ok(vec![0; 1000]));
        let file = File::options().write(true).open(cache.path(key))?;
        file.set_modified(SystemTime::now() - Duration::from_secs(3600 * hours))?;
    }
    let foreign = cache.folder.join("notes.txt");
    fs::write(&foreign, [0; 5000])?;

    assert!(cache.get(&keys[0]).is_some());
    cache.put(&keys[2], &|| Ok(vec![0; 1000]));
    assert_eq!(
        keys.map(|key| cache.get(&key).is_some()),
        [true, false, true]
    );
    assert!(foreign.exists());
    Ok(())
}

#[test]
fn a_full_disk_leaves_no_entry_or_draft() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let cache = cache_in(&folder, 2500);
    cache.put(
        &Key::of(["key"]),
        &|| Err(io::ErrorKind::StorageFull.into()),
    );
    assert_eq!(fs::read_dir(&cache.folder)?.count(), 0);
    Ok(())
}

#[cfg(unix)]
#[test]
fn entries_are_private_and_others_are_not_trusted() -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir()?;
    let (cache, key) = (cache_in(&folder, 2500), Key::of(["key"]));
    cache.put(&key, &|| Ok(vec![1]));
    assert_eq!(cache.folder.metadata()?.permissions().mode() & 0o777, 0o700);
    assert_eq!(
        cache.path(&key).metadata()?.permissions().mode() & 0o777,
        0o600
    );
    assert_eq!(cache.get(&key), Some(vec![1]));

    fs::set_permissions(cache.path(&key), PermissionsExt::from_mode(0o666))?;
    assert_eq!(cache.get(&key), None);
    Ok(())
}
