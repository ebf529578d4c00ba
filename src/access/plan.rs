//! The plan of one kernel argument: everything that changes the code of its accessors, and no number that does not.

use smallvec::SmallVec;

use super::binding::{suffix, word_type};
use super::{Atomic, Binding, Encoding, Slot, TileFormat, Variables};
use crate::desc::Sampling;
use crate::{AddressMode, ChannelFormatKind, ChannelOrder, Format, ImageFormat, Precision, Scalar, Shape};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    /// `None` for queries, which touch no memory.
    pub form: Option<Form>,
    /// The elements that are loaded or stored.
    pub format: Format,
    pub purpose: Purpose,
}

/// Where the elements are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Linear {
        /// Consecutive chunks of the allocation.
        chunks: SmallVec<[Slot; 4]>,
        /// Addresses count units of this many bytes: a whole word of the binding, or 1 or 2.
        unit: u32,
        /// A uniform with the offset and the pitches of each mip level.
        levels: Option<Slot>,
    },
    Tiled {
        slot: Slot,
        format: TileFormat,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// Loads, stores and copies.
    Elements,
    Atomic(Atomic),
    Surface(Shape),
    /// Image writes and queries.
    Image(ImageFormat),
    Fetch(FetchPlan),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FetchPlan {
    pub sampling: Sampling,
    pub path: FetchPath,
    /// The sampler that filters or, on the path of loads, gathers.
    pub sampler: Option<Slot>,
    /// The same texture as cubes, for the texture unit to pick a face of.
    pub cubes: Option<Slot>,
    /// The resource is 1D, though `sampling` may treat it as one row of a 2D one.
    pub one_row: bool,
    pub order: ChannelOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FetchPath {
    Sampler {
        blends_border: bool,
        /// The texture unit can be given a cubemap's directions.
        picks_faces: bool,
        repairs: Repairs,
    },
    Loads {
        /// The texture unit's own conversion to float is good enough.
        converted: bool,
    },
}

/// What the shader must add to a sampler that is right on finite values only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Repairs {
    /// It mishandles NaN, infinite or huge coordinates.
    pub coordinates: bool,
    /// It lets a NaN or infinite texel of weight zero into the result.
    pub texels: bool,
}

impl Access {
    pub(super) fn describe(&self, bindings: &[Binding], chunk_bytes: u64, variables: &mut Variables) {
        variables
            .set("scalar", self.format.scalar)
            .set("channel_bytes", self.format.scalar.bytes())
            .set("channels", self.format.channels)
            .set("element_bytes", self.format.bytes());
        match &self.form {
            Some(Form::Linear { chunks, unit, levels }) => {
                let Binding::Words { bytes, atomic, .. } = bindings[usize::from(chunks[0])] else {
                    unreachable!("chunks are bound as words")
                };
                let cases = |body: &dyn Fn(Slot) -> String| -> String {
                    let case = |(at, &slot)| match at {
                        0 => format!("default {{ {} }}", body(slot)),
                        _ => format!("\n        case {at}u {{ {} }}", body(slot)),
                    };
                    chunks.iter().enumerate().map(case).collect()
                };
                let load = |slot| match atomic {
                    true => format!("return atomicLoad(&tf_b{slot}[at]);"),
                    false => format!("return tf_b{slot}[at];"),
                };
                let store = |slot| match atomic {
                    true => format!("atomicStore(&tf_b{slot}[at], word);"),
                    false => format!("tf_b{slot}[at] = word;"),
                };
                let merge = |slot| format!("atomicAnd(&tf_b{slot}[at], ~mask); atomicOr(&tf_b{slot}[at], word);");
                let each = |body: &dyn Fn(Slot) -> String| match chunks[..] {
                    [only] => format!("let at = index;\n    {}", body(only)),
                    _ => {
                        let words = chunk_bytes / u64::from(bytes);
                        format!(
                            "let at = index % {words}u;\n    switch index / {words}u {{\n        {}\n    }}",
                            cases(body)
                        )
                    }
                };
                variables
                    .set("form", "linear")
                    .set("load_word", each(&load))
                    .set("store_word", each(&store))
                    .set("merge_word", each(&merge))
                    .set("word", word_type(bytes))
                    .set("half_words", bytes == 2)
                    .set("stores_parts", *unit < 4 && bytes != 2)
                    .set("unit", unit)
                    .set("packed_words", self.format.bytes().div_ceil(4))
                    .set("touched_words", (self.format.bytes() + 4u32.saturating_sub(*unit)).div_ceil(4))
                    .set("unit_kind", if *unit < 4 { "narrow".into() } else { unit.to_string() })
                    .set("units", self.format.bytes() / unit);
                if let Purpose::Atomic(atomic) = self.purpose {
                    let update =
                        |slot| atomic.statement(Scalar::U32, &format!("tf_b{slot}[at]"), "old", "expected", "operand");
                    variables.set("atomic_word", each(&|slot| format!("{} return old;", update(slot))));
                }
                if let Some(slot) = levels {
                    variables.set("has_level_table", true).set("level_table", format!("tf_b{slot}"));
                }
            }
            Some(Form::Tiled { slot, format }) => {
                let (Binding::Sampled { dimension, .. } | Binding::Stored { dimension, .. }) =
                    bindings[usize::from(*slot)]
                else {
                    unreachable!("a tiled form is bound as a texture")
                };
                let (bits, dimension) = (format.bits(), suffix(dimension));
                let encoding = format!("{:?}{}", format.encoding().unwrap_or(Encoding::Float), 8 * bits.scalar.bytes());
                variables
                    .set("form", "tiled")
                    .set("texture", format!("tf_b{slot}"))
                    .set("dimension", dimension)
                    .set(
                        "texel_at",
                        if dimension == "2d" {
                            "at.xy"
                        } else if dimension == "3d" {
                            "at"
                        } else {
                            "at.xy, at.z"
                        },
                    )
                    .set("tile_lane", format.lane())
                    .set("is_uint", format.encoding() == Some(Encoding::Uint))
                    .set("encoding", encoding.to_lowercase())
                    .set("tile_bytes", bits.scalar.bytes())
                    .set("repacks", bits.channels != self.format.channels);
            }
            None => {}
        }
        match self.purpose {
            Purpose::Elements | Purpose::Atomic(_) => {}
            Purpose::Surface(shape) => _ = variables.set("stacked", shape.is_stacked()),
            Purpose::Image(format) => describe_image(format, variables),
            Purpose::Fetch(plan) => plan.describe(variables),
        }
    }
}

fn describe_image(format: ImageFormat, variables: &mut Variables) {
    // OpenCL's own constants, in the order of our enums.
    const ORDERS: [u32; 10] = [0x10b0, 0x10b1, 0x10b2, 0x10b3, 0x10b5, 0x10b6, 0x10b7, 0x10b8, 0x10b9, 0x10c1];
    const TYPES: [u32; 12] =
        [0x10d0, 0x10d1, 0x10d2, 0x10d3, 0x10d7, 0x10d8, 0x10d9, 0x10da, 0x10db, 0x10dc, 0x10dd, 0x10de];
    let component = |channel| &"xyzw"[format.order.swizzle().find(channel).unwrap_or(0)..][..1];
    variables
        .set("stored_order", "xyzw".chars().map(component).collect::<String>())
        .set("normalizes", format.channel_type.is_normalized())
        .set("srgb", format.order == ChannelOrder::Srgba)
        .set("channel_order", ORDERS[format.order as usize])
        .set("channel_type", TYPES[format.channel_type as usize]);
}

impl FetchPlan {
    fn describe(&self, variables: &mut Variables) {
        let sampling = &self.sampling;
        let (shape, cuda) = (sampling.shape, sampling.precision == Precision::Cuda);
        let probes =
            sampling.anisotropic && sampling.returns_floats() && !matches!(shape, Shape::D3 | Shape::D1Layered);
        let exact = sampling.precision == Precision::Exact;
        for (name, mode) in ["mode_x", "mode_y", "mode_z"].into_iter().zip(sampling.address) {
            let name_of_mode = match mode {
                AddressMode::Wrap => "wrap",
                AddressMode::Mirror => "mirror",
                AddressMode::Clamp | AddressMode::Border => "clamp",
            };
            variables.set(name, name_of_mode);
        }
        let axes = |[x, y, z]: [bool; 3]| format!("vec3({x}, {y}, {z})");
        let components =
            self.order.swizzle().chars().map(|c| if c.is_numeric() { c.into() } else { format!("texel.{c}") });
        variables
            .set("has_y", shape.rank() > 1)
            .set("has_z", shape.rank() > 2)
            .set("stacked", shape.is_stacked())
            .set("y_of_1d", if self.one_row { "0.5" } else { "0.0" })
            .set("has_border", sampling.border_axes().contains(&true) && shape != Shape::Linear)
            .set("has_outside", sampling.border_axes().contains(&true))
            .set("border_axes", axes(sampling.border_axes()))
            .set("clamp_axes", axes(sampling.address.map(|mode| mode == AddressMode::Clamp)))
            .set("normalized", sampling.normalized_coords)
            .set("normalizes", sampling.normalizes)
            .set("texel", if sampling.returns_floats() { "vec4f" } else { "vec4u" })
            .set("visible_channels", sampling.visible_channels)
            .set("srgb", sampling.srgb)
            .set("srgb_channels", sampling.srgb_channels())
            .set("linear", sampling.linear)
            .set("stores_floats", sampling.format.scalar.is_float())
            .set("has_sign", sampling.format.scalar.kind() != ChannelFormatKind::Unsigned)
            .set("gradient_axes", if shape.is_cubemap() { 3 } else { shape.rank() })
            .set("has_third_gradient", shape.is_cubemap() || shape == Shape::D3)
            .set("probes", probes)
            .set("mipmapped", sampling.mipmapped)
            .set("mip_linear", sampling.mip_linear)
            .set("seamless", sampling.seamless)
            .set("anisotropic", sampling.anisotropic)
            .set("exact", exact)
            .set("cuda", cuda)
            .set("arithmetic", if cuda { "portable" } else { "native" })
            .set("point_rule", if sampling.opencl { "exact" } else { "stepped" })
            .set("linear_rule", if exact || sampling.opencl && !cuda { "exact" } else { "stepped" })
            .set("components", components.collect::<Vec<_>>().join(", "));
        if let Some(slot) = self.sampler {
            variables.set("has_sampler", true).set("sampler", format!("tf_b{slot}"));
        }
        if let Some(slot) = self.cubes {
            let layer = if shape == Shape::CubemapLayered { "cubemap, " } else { "" };
            variables.set("has_cubes", true).set("cubes", format!("tf_b{slot}")).set("cube_layer", layer);
        }
        match self.path {
            FetchPath::Sampler { blends_border, repairs, .. } => variables
                .set("filter", "sampler")
                .set("converted", true)
                .set("blends_border", blends_border)
                .set("repairs_coordinates", repairs.coordinates)
                .set("repairs_texels", repairs.texels),
            FetchPath::Loads { converted } => variables
                .set("filter", if sampling.blends_integers() { "integers" } else { "loads" })
                .set("converted", converted),
        };
    }
}
