//! What a command does to each input, and the extent of the result.

use anyhow::{Result, ensure};
use texfetch::ops::{self, Input, Matrix, Output};
use texfetch::{Device, Extent, Format};

use super::map::Map;
use crate::data::{Alpha, Description};

pub struct Operation {
    pub geometry: Geometry,
    pub options: ops::Options,
    /// An array with three axes has no channels.
    pub is_volume: bool,
}

pub enum Geometry {
    Rotation(f64, Option<Extent>),
    Matrix(Rows, Option<Extent>),
    Resize(Extent),
    Remap(Map),
}

#[derive(Clone, Copy)]
pub struct Rows {
    pub matrix: Matrix,
    /// How many numbers were given.
    pub count: usize,
}

impl Operation {
    pub fn output_extent(&self, input: &Description) -> Result<Extent> {
        let from = input.extent;
        // The size that is asked for, and why the operation can only be that of a volume or of each slice.
        let (size, needs_volume, slice_by_slice) = match &self.geometry {
            Geometry::Rotation(_, size) => (*size, None, None),
            Geometry::Resize(size) => (Some(*size), None, None),
            Geometry::Matrix(Rows { count, .. }, size) => {
                let name = Some(format!("a matrix of {count} numbers"));
                if *count > 9 { (*size, name, None) } else { (*size, None, name) }
            }
            Geometry::Remap(map) if map.coordinates == 3 => (Some(map.extent), Some("a map of x, y, z".into()), None),
            Geometry::Remap(map) => (Some(map.extent), None, Some("a map of x, y".to_owned())),
        };
        let size = size.unwrap_or(from);
        if from.depth == 0 {
            let hint = if input.has_channel_axis { ": if its last axis is not channels, give --volume" } else { "" };
            let reason = needs_volume.or_else(|| (size.depth > 1).then(|| format!("an output of {size}")));
            ensure!(reason.is_none(), "it is an image, but {} needs a volume{hint}", reason.unwrap_or_default());
            return Ok(Extent { depth: 0, ..size });
        }
        if needs_volume.is_some() && matches!(self.geometry, Geometry::Remap(_)) {
            return Ok(size);
        }
        let depth = if size.depth == 0 { from.depth } else { size.depth };
        ensure!(
            slice_by_slice.is_none() || depth == from.depth,
            "{} treats each of its {} slices alone, so the output cannot have {depth}",
            slice_by_slice.unwrap_or_default(),
            from.depth
        );
        Ok(Extent { depth, height: size.height.max(1), ..size })
    }

    /// Both sides hold texels of `format`, each with its extent.
    pub fn apply(
        &self,
        gpu: &Device,
        (source, from): (&[u8], Extent),
        (result, to): (&mut [u8], Extent),
        format: Format,
        alpha: Alpha,
    ) -> Result<()> {
        if let Geometry::Remap(map) = &self.geometry
            && to.depth > 0
            && map.extent.depth == 0
        {
            // One map serves every slice.
            let [source_bytes, result_bytes] = [source.len(), result.len()].map(|bytes| bytes / to.depth as usize);
            let mut slices = source.chunks_exact(source_bytes).zip(result.chunks_exact_mut(result_bytes));
            return slices.try_for_each(|(source, result)| {
                self.apply(gpu, (source, Extent { depth: 0, ..from }), (result, map.extent), format, alpha)
            });
        }
        let (input, output) = (Input::bytes(gpu, source, format, from)?, Output::bytes(result, format, to)?);
        let options = ops::Options { alpha: alpha == Alpha::Straight, ..self.options };
        Ok(match &self.geometry {
            Geometry::Rotation(degrees, _) => ops::warp(input, output, Matrix::rotation(*degrees, from, to)?, options),
            Geometry::Matrix(rows, _) => ops::warp(input, output, rows.matrix, options),
            Geometry::Resize(_) => ops::resize(input, output, options),
            Geometry::Remap(map) => ops::remap(input, map.field(gpu)?, output, options),
        }?)
    }
}
