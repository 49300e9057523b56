//! What the two programs' own tests do not reach.

use std::{fs, io};

use vouch_system::ManyFiles;

#[test]
fn each_of_many_files_is_complete_or_absent() {
    for count in [0, 3, 40] {
        let (folder, mut files) = (tempfile::tempdir().unwrap(), ManyFiles::default());
        let path = |index: usize| folder.path().join(index.to_string());
        for index in 0..count {
            (files.write(&path(index), |out| write!(out, "{index}"))).unwrap();
        }
        let failed = files.write(&path(count), |_| Err(io::Error::other("no room")));
        assert!(failed.unwrap_err().cause.contains("no room"));
        files.sync().unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), count);
        assert!((0..count).all(|it| fs::read_to_string(path(it)).unwrap() == it.to_string()));
    }
}
