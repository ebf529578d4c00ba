//! The surfaces and the OpenCL images of a random kernel.

use texfetch::{
    AddressingMode, ChannelOrder, ChannelType, FilterMode, Format, Image, ImageDesc, ImageFormat, ImageType, Result,
    Sampler,
};

use super::case::Case;
use super::memory::type_name;
use super::textures::{Coordinates, SCALARS, Sampled, fetch_error};

/// With the suffix of its functions, and whether it is normalized.
const CHANNEL_TYPES: [(ChannelType, &str, bool); 9] = [
    (ChannelType::UnsignedInt8, "ui", false),
    (ChannelType::UnsignedInt16, "ui", false),
    (ChannelType::SignedInt8, "i", false),
    (ChannelType::SignedInt32, "i", false),
    (ChannelType::Float, "f", false),
    (ChannelType::Float, "f", false),
    (ChannelType::HalfFloat, "f", false),
    (ChannelType::UnormInt8, "f", true),
    (ChannelType::SnormInt16, "f", true),
];

/// With its name in a kernel, its rank, and whether it has layers.
const IMAGE_TYPES: [(ImageType, &str, usize, bool); 5] = [
    (ImageType::Image1D, "image1d_t", 1, false),
    (ImageType::Image2D, "image2d_t", 2, false),
    (ImageType::Image3D, "image3d_t", 3, false),
    (ImageType::Image1DArray, "image1d_array_t", 1, true),
    (ImageType::Image2DArray, "image2d_array_t", 2, true),
];

impl Case<'_> {
    /// Each thread reads and writes its own texel of one surface, and reads anywhere in another.
    pub fn add_surfaces(&mut self, index: usize) -> Result<()> {
        let ((scalar, name), lanes) = (self.random.pick(&SCALARS[..6]), self.random.pick(&[1, 1, 2, 4]));
        let (format, rank) = (Format::new(scalar, lanes as u32)?, self.rank);
        // Only a thread that has left can be outside a surface that traps.
        let traps = self.random.one_in(2);
        let extent = if traps { self.own_extent() } else { self.extent(rank, false) };
        for name in [format!("own{index}"), format!("other{index}")] {
            let array = self.gpu.alloc_array_untyped(format, extent)?;
            array.write(&self.texels(format, array.size().iter().product()))?;
            self.parameter(format!("cudaSurfaceObject_t {name}"), self.gpu.surface(&array)?, format!("{extent:?}"));
            self.watch(&name, move || array.read());
        }

        let (ty, bytes, lane) = (type_name(name, lanes), format.bytes(), ["", ".y", "", ".w"][lanes - 1]);
        let at = |x: &str, rest: [&str; 2], mode: &str| {
            let rest: String = rest[..rank - 1].iter().map(|coordinate| format!(", {coordinate}")).collect();
            format!("({x}) * {bytes}{rest}, cudaBoundaryMode{mode}")
        };
        let read = |surface: &str, at: &str| format!("surf{rank}Dread<{ty}>({surface}{index}, {at}){lane}");
        let own = at("x", ["y", "z"], if traps { "Trap" } else { "Zero" });
        let mode = self.random.pick(&["Zero", "Clamp"]);
        let (near, fixed) = (at("x - 1", ["y + 1", "z"], mode), at("few + 1", ["1", "0"], mode));
        let write = format!("surf{rank}Dwrite({}, own{index}, {own});\n", self.value(name, lanes));
        self.texel_statements.extend([
            format!("v = v * 31 + {};\n", read("own", &own)),
            format!("v = v * 31 + {};\n", read("other", &near)),
            format!("steps += {};\nif (steps & 2) {{\n{write}}}\n", read("other", &fixed)),
            format!("{write}v = v * 31 + {};\n", read("own", &own)),
            write,
        ]);
        Ok(())
    }

    fn own_extent(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| if axis < self.rank { self.size[axis] } else { 0 })
    }

    pub fn add_images(&mut self, index: usize) -> Result<()> {
        self.add_read_image(index)?;
        let (channel_type, suffix, _) = self.random.pick(&CHANNEL_TYPES[..7]);
        let (image_type, name, ..) = IMAGE_TYPES[self.rank - 1];
        let extent = self.extent(self.rank, false);
        let order = self.random.pick(&[ChannelOrder::R, ChannelOrder::Rgba]);
        let image = self.image(ImageFormat { order, channel_type }, ImageDesc::new(image_type, extent))?;
        self.parameter(
            format!("write_only {name} to{index}"),
            &image,
            format!("{extent:?} {order:?} {channel_type:?}"),
        );
        self.watch(&format!("to{index}"), move || image.read());
        let at = ["(int)x", "(int2)(x, y)", "(int4)(x, y, z, 0)"][self.rank - 1];
        let value = self.value(
            if suffix == "f" {
                "float"
            } else if suffix == "i" {
                "int"
            } else {
                "uint"
            },
            4,
        );
        self.texel_statements.push(format!("write_image{suffix}(to{index}, {at}, {value});\n"));
        Ok(())
    }

    fn add_read_image(&mut self, index: usize) -> Result<()> {
        use AddressingMode::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
        use ChannelOrder::{A, Bgra, Luminance, R, Ra, Rg, Rgba};
        let (channel_type, suffix, normalizes) = self.random.pick(&CHANNEL_TYPES);
        let order = match self.random.pick(&[R, R, Rg, Rgba, Rgba, A, Ra, Bgra, Luminance]) {
            Bgra if channel_type != ChannelType::UnormInt8 => Rgba,
            Luminance if suffix != "f" => R,
            order => order,
        };
        let (image_type, name, rank, is_layered) = IMAGE_TYPES[self.random.pick(&[0, 1, 1, 1, 1, 2, 3, 4])];
        let extent = self.extent(rank, is_layered);
        let image = self.image(ImageFormat { order, channel_type }, ImageDesc::new(image_type, extent))?;
        self.parameter(
            format!("read_only {name} from{index}"),
            image,
            format!("{extent:?} {order:?} {channel_type:?}"),
        );

        use Coordinates::{Integer, Normalized, Texels};
        let coordinates = self.random.pick(&[Integer, Integer, Texels, Texels, Texels, Normalized]);
        let is_linear = suffix == "f" && coordinates != Integer && self.random.one_in(2);
        let modes = [ClampToEdge, Clamp, Repeat, MirroredRepeat];
        let sampler = Sampler {
            normalized_coords: coordinates == Normalized,
            addressing_mode: self.random.pick(&modes[..if coordinates == Normalized { 4 } else { 2 }]),
            filter_mode: if is_linear { FilterMode::Linear } else { FilterMode::Point },
            precision: None,
        };
        self.parameter(format!("sampler_t how{index}"), sampler, format!("{sampler:?}"));
        let how = if coordinates == Integer && self.random.one_in(3) { String::new() } else { format!("how{index}, ") };
        let (call, error) =
            (format!("read_image{suffix}(from{index}, {how}@)"), fetch_error(normalizes, is_linear, coordinates));
        self.sampled.push(Sampled {
            call,
            rank,
            is_layered,
            coordinates,
            lanes: 4,
            returns_floats: suffix == "f",
            error,
        });
        Ok(())
    }

    /// In memory of its own, or over a buffer.
    fn image(&mut self, format: ImageFormat, desc: ImageDesc) -> Result<Image> {
        let texels = self.texels(format.stored()?, desc.extent.texels() as usize);
        if self.random.one_in(3) {
            return self.gpu.image_over(&self.gpu.upload(&texels)?, format, &desc);
        }
        let image = self.gpu.image(format, &desc)?;
        image.write(&texels).map(|()| image)
    }
}
