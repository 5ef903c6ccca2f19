//! A model's text on disk, in the encoding that it has there.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub const MAX_BYTES: usize = 1 << 20;
pub const BOM: char = '\u{feff}';

/// Gives the text of a file beside a model, now or at some revision; `None` if there is no such file.
pub type Reader<'a> = &'a dyn Fn(&Path) -> Result<Option<String>>;

pub fn on_disk(path: &Path) -> Result<Option<String>> {
    let text = path.is_file().then(|| read(path).with_context(|| format!("cannot read {}", path.display())));
    Ok(text.transpose()?.map(|(text, _)| text))
}

pub fn too_large() -> String {
    format!("it is larger than {} MB, so it is no model file", MAX_BYTES >> 20)
}

/// Windows PowerShell's `>` writes UTF-16, so `scdtui init > model.yaml` may well be that.
pub fn read(path: &Path) -> Result<(String, &'static Encoding)> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_BYTES, too_large());
    let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
    Ok((text.context("it is not UTF-8 text; save it as UTF-8")?.into_owned(), encoding))
}

/// encoding_rs reads UTF-16 but does not write it.
pub fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        it if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        it if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}
