use super::*;

#[test]
fn a_file_is_deleted_only_when_no_run_holds_it() {
    let folder = tempfile::tempdir().unwrap();
    let place = folder.path().join("place");
    let others = [".ptxgen-rust", "notes.unfinished"].map(|name| folder.path().join(name));
    for path in &others {
        fs::write(path, "not a temporary").unwrap();
    }
    let in_use = file_beside(&place).unwrap();
    // A kill closes the file and does not delete it.
    let (_, abandoned) = file_beside(&place).unwrap().keep().unwrap();
    assert!(abandoned.exists());

    file_beside(&place).unwrap().persist(&place).unwrap();
    assert!(!abandoned.exists());
    assert!(in_use.path().exists() && others.iter().all(|path| path.exists()));
}

#[cfg(unix)]
#[test]
fn a_folder_is_deleted_only_when_no_run_holds_it() {
    let parent = tempfile::tempdir().unwrap();
    let in_use = Folder::new_in(parent.path()).unwrap();
    let abandoned = Folder::new_in(parent.path()).unwrap().folder.keep();
    fs::write(abandoned.join("module.ptx"), "").unwrap();

    delete_abandoned(parent.path());
    assert!(in_use.path().exists() && !abandoned.exists());
}
