//! `FILE#NAME`, which picks one of the snapshots in a file.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub file: PathBuf,
    pub name: Option<String>,
}

impl Address {
    /// A file that has `#` in its own name is that file.
    pub fn of(path: &Path) -> Self {
        let parts = path.file_name().and_then(|name| name.to_str()?.rsplit_once('#'));
        match parts.filter(|(file, name)| file.contains('.') && !name.contains('.') && !path.exists()) {
            Some((file, name)) => Self { file: path.with_file_name(file), name: Some(name.to_owned()) },
            None => Self { file: path.to_owned(), name: None },
        }
    }

    pub fn to_path(&self) -> PathBuf {
        let mut path = self.file.clone().into_os_string();
        self.name.iter().for_each(|name| path.push(format!("#{name}")));
        path.into()
    }
}
