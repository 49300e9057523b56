//! Loading and atomic writing.

use std::fs;
use std::io::{self, Write};

use flate2::write::GzEncoder;
use vouch_source::{MAX_FILE_BYTES, Source};
use vouch_system::write_atomically;

#[test]
fn gzip_is_unpacked_and_the_stored_bytes_are_hashed() {
    let folder = tempfile::tempdir().unwrap();
    let load = |bytes: &[u8]| {
        fs::write(folder.path().join("file"), bytes).unwrap();
        Source::load(&folder.path().join("file"))
    };
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(b"abc").unwrap();
    let packed = packer.finish().unwrap();
    let (plain, unpacked) = (load(b"abc").unwrap(), load(&packed).unwrap());
    assert_eq!(
        plain.sha256,
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    assert_eq!(unpacked.bytes, b"abc");
    assert_ne!(unpacked.sha256, plain.sha256);
    assert!(
        load(&packed[..packed.len() - 3])
            .unwrap_err()
            .cause
            .starts_with("cannot decompress")
    );
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(
        Source::load(sparse.path())
            .unwrap_err()
            .cause
            .contains("limit of 1024 MiB")
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("proof");
    write_atomically(&path, |out| out.write_all(b"old")).unwrap();
    let error = write_atomically(&path, |out| {
        out.write_all(&[0; 100_000])
            .and(Err(io::Error::other("full")))
    })
    .unwrap_err();
    assert!(error.to_string().ends_with("proof: cannot write: full"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let folder = tempfile::tempdir().unwrap();
    for (link, target) in [("to-file", "new"), ("to-device", "/dev/null")] {
        let link = folder.path().join(link);
        std::os::unix::fs::symlink(target, &link).unwrap();
        write_atomically(&link, |out| out.write_all(b"text")).unwrap();
        assert!(link.is_symlink());
    }
    assert_eq!(fs::read(folder.path().join("new")).unwrap(), b"text");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_has_no_name_until_it_is_complete_and_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("proof");
    let count = || fs::read_dir(folder.path()).unwrap().count();
    let write = |text: &[u8], files_meanwhile| {
        let contents = |out: &mut dyn Write| {
            out.write_all(text).and_then(|()| out.flush())?;
            assert_eq!(count(), files_meanwhile);
            Ok(())
        };
        write_atomically(&path, contents).unwrap();
        assert_eq!((fs::read(&path).unwrap(), count()), (text.to_vec(), 1));
    };
    write(b"old", 0);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    write(b"new", 1);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
