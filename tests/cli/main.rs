//! The program `texfetch`, run on files in a folder of each test's own.

#[cfg(target_os = "linux")]
mod capped;
mod check;
mod data;
mod errors;
mod files;
mod jobs;
mod resample;
mod selftest;
mod timing;

use std::path::PathBuf;
use std::process::Command;

use bytemuck::Pod;
use serde_json::Value;
use tempfile::TempDir;

struct Folder(TempDir);

struct Outcome {
    code: Option<i32>,
    stdout: String,
    /// Without the notice of a software adapter, which only some machines give.
    stderr: String,
}

impl Folder {
    /// It starts with `empty.cu` and `empty.cl`, for jobs that launch nothing.
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("empty.cu", "").write("empty.cl", "");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes a `.npy` file of the first version. `shape` is in Python's spelling.
    fn write_npy(&self, name: &str, dtype: &str, is_fortran: bool, shape: &str, data: &[u8]) -> &Self {
        let order = if is_fortran { "True" } else { "False" };
        let header =
            format!("{:<117}\n", format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}}}"));
        self.write(name, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_texfetch"));
        command.current_dir(self.0.path()).args(arguments).env_remove("TEXFETCH_LOG");
        command
    }

    fn texfetch(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Arguments with spaces between them.
    fn line(&self, arguments: &str) -> Outcome {
        self.texfetch(&arguments.split(' ').collect::<Vec<_>>())
    }

    /// Runs `job` with `--out out`.
    fn run(&self, job: &Value) -> Outcome {
        self.write("job.json", job.to_string()).texfetch(&["run", "job.json", "--out", "out"])
    }

    /// The shape and the scalars of a saved file.
    fn saved<T: Pod>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let (header, rest) = self.read_npy(&format!("out/{name}.npy"));
        assert_eq!(header.dtype().num_bytes(), Some(size_of::<T>()));
        (header.shape().to_vec(), bytemuck::pod_collect_to_vec(&rest))
    }

    /// NumPy's code for the scalar of a `.npy` file, its shape, and its values.
    fn array(&self, name: &str) -> (String, Vec<u64>, Vec<f64>) {
        fn widened<T: Pod>(bytes: &[u8], widen: fn(T) -> f64) -> Vec<f64> {
            bytemuck::pod_collect_to_vec(bytes).into_iter().map(widen).collect()
        }
        let (header, bytes) = self.read_npy(name);
        let code = header.dtype().descr().trim_matches(['\'', '<', '|']).to_owned();
        let values = match code.as_str() {
            "u1" | "b1" => widened::<u8>(&bytes, f64::from),
            "u2" => widened::<u16>(&bytes, f64::from),
            "i2" => widened::<i16>(&bytes, f64::from),
            "i4" => widened::<i32>(&bytes, f64::from),
            "i8" => widened::<i64>(&bytes, |value| value as f64),
            "f2" => widened::<texfetch::f16>(&bytes, f64::from),
            "f4" => widened::<f32>(&bytes, f64::from),
            "f8" => widened::<f64>(&bytes, f64::from),
            other => panic!("{name} holds {other}"),
        };
        assert_eq!(values.len() as u64, header.len());
        (code, header.shape().to_vec(), values)
    }

    fn read_npy(&self, name: &str) -> (npyz::NpyHeader, Vec<u8>) {
        let bytes = std::fs::read(self.path(name)).unwrap();
        let mut rest = &bytes[..];
        (npyz::NpyHeader::from_reader(&mut rest).unwrap(), rest.to_vec())
    }

    fn outputs(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.path("out")).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let stderr = stderr.split_inclusive('\n').filter(|line| !line.contains("is a software adapter")).collect();
        Self { code: output.status.code(), stdout, stderr }
    }

    /// Standard output, if the program succeeded.
    #[track_caller]
    fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Standard error, if the program refused its input.
    #[track_caller]
    fn refusal(self) -> String {
        assert_eq!(self.code, Some(1), "{}", self.stderr);
        self.stderr
    }
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}
