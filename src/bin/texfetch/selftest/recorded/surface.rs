//! Surface functions on an H100.

use serde::Deserialize;
use texfetch::{Device, Error, ResourceDesc, Result, Scalar};

use super::fetch::{Memory, parse_format};
use super::from_hex;

#[derive(Deserialize)]
pub(super) struct Case {
    pub name: String,
    function: String,
    resource: Memory,
    access: String,
    mode: String,
    args: Vec<Vec<i32>>,
    #[serde(default)]
    values: Vec<String>,
    expect: Option<Vec<String>>,
    r#final: Option<String>,
    error: Option<String>,
}

impl Case {
    /// The bytes that were read, or those of the array after the writes.
    fn run(&self, gpu: &Device) -> Result<Vec<u8>> {
        let ResourceDesc::Array(array) = self.resource.allocate(gpu)? else { panic!("a surface is over an array") };
        let (access, function, mode) = (parse_format(&self.access), &self.function, &self.mode);
        let count = self.args[0].len();
        let place = (0..count).map(|axis| format!("load(args, {count} * i + {axis})")).collect::<Vec<_>>().join(", ");
        let is_write = function.ends_with("write");
        let call = match is_write {
            true => format!("{function}(load(values, i), surface, {place}, boundary_{mode})"),
            false => format!("store(values, i, {function}(surface, {place}, boundary_{mode}))"),
        };
        let module = gpu.wgsl(&format!(
            "var surface: surface_object<{access}>;
             var args: buffer<i32>;
             var values: buffer<{access}>;
             var<uniform> i: u32;
             @compute @workgroup_size(1) fn access() {{ {call}; }}"
        ))?;
        let values = gpu.alloc::<u8>(self.args.len() * access.bytes() as usize)?;
        if is_write {
            values.write(&from_hex(&self.values.concat()))?;
        }
        let launch = module
            .kernel("access")?
            .bind("surface", &gpu.surface(&array)?)
            .bind("args", &gpu.upload(&self.args.concat())?);
        let launch = match access.scalar() {
            Scalar::U8 => launch.bind("values", &values),
            Scalar::U16 => launch.bind("values", &values.cast::<u16>()?),
            _ => launch.bind("values", &values.cast::<u32>()?),
        };
        (0..self.args.len()).try_for_each(|i| launch.clone().bind("i", i).launch([1]))?;
        if is_write { array.read() } else { values.read() }
    }

    pub fn fault(&self, gpu: &Device) -> Option<String> {
        let expected = self.r#final.clone().or(self.expect.as_ref().map(|reads| reads.concat()));
        match (self.run(gpu), self.error.as_deref()) {
            (Err(Error::SurfaceOutOfRange { .. }), Some("cudaErrorIllegalAddress"))
            | (Err(Error::SurfaceMisaligned { .. }), Some("cudaErrorMisalignedAddress")) => None,
            (Ok(bytes), None) if Some(&bytes) == expected.as_deref().map(from_hex).as_ref() => None,
            (other, _) => Some(format!("{other:02x?}")),
        }
    }
}
