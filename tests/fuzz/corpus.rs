//! The originals: the project's kernel and job files, and the sources that its tests hold as strings.

use std::path::{Path, PathBuf};

/// Larger files take long and find no more.
const LARGEST_FILE: usize = 40_000;

#[derive(Clone)]
pub struct Input {
    /// Its extension tells the language, and its folder has the files that the text names.
    pub path: PathBuf,
    pub text: String,
}

/// The files with one of some extensions below the project's `folders`, and below `TEXFETCH_CORPUS`.
pub fn files(folders: &[&str], extensions: &[&str]) -> Vec<Input> {
    let roots = folders.iter().map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let roots = roots.chain(std::env::var_os("TEXFETCH_CORPUS").map(PathBuf::from));
    let paths =
        roots.flat_map(paths_below).filter(|path| extensions.iter().any(|it| path.extension() == Some(it.as_ref())));
    let inputs = paths.map(|path| Input { text: String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into(), path });
    inputs.filter(|input| input.text.len() <= LARGEST_FILE).collect()
}

fn paths_below(path: PathBuf) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path];
    }
    let mut entries: Vec<_> = std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(paths_below).collect()
}

/// The string literals of the Rust files below `folders`, in order, each with the path of its file.
pub fn literals(folders: &[&str]) -> Vec<Input> {
    let mut literals = Vec::new();
    for Input { path, text } in files(folders, &["rs"]) {
        let text = text.replace("'\"'", "");
        let mut characters = text.chars();
        while characters.any(|character| character == '"') {
            let mut text = String::new();
            while let Some(character) = characters.next().filter(|&character| character != '"') {
                text.extend(match character {
                    '\\' => characters.next().filter(|&it| it != '\n').map(|it| if it == 'n' { '\n' } else { it }),
                    other => Some(other),
                });
            }
            literals.push(Input { path: path.clone(), text });
        }
    }
    literals
}
