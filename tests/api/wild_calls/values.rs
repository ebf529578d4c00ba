//! Random arguments. Most are small and fit together, and the rest are zero, at a limit, or overflow.

use texfetch::*;

use crate::random::Random;

pub struct Values {
    random: Random,
    /// Four of this many numbers are wild.
    odds: usize,
}

impl Values {
    pub fn new(seed: u64) -> Self {
        Self { random: Random(seed), odds: if seed.is_multiple_of(2) { 50 } else { 16 } }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.random.below(count)
    }

    pub fn flag(&mut self) -> bool {
        self.below(2) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Often the first, which has the most room.
    pub fn pick_early<T: Clone>(&mut self, choices: &[T]) -> T {
        if self.flag() { choices[0].clone() } else { self.pick(choices) }
    }

    /// Usually `sound`.
    pub fn or_wild(&mut self, sound: usize) -> usize {
        match self.below(self.odds) {
            0 => 0,
            1 => sound.wrapping_add(self.pick(&[1, 4, 256, usize::MAX])),
            2 => (1_usize << self.pick(&[11, 14, 15, 16, 17, 30, 31, 32, 40, 62, 63])) + self.below(3) - 1,
            3 => usize::MAX - self.below(5),
            _ => sound,
        }
    }

    pub fn up_to(&mut self, most: usize) -> usize {
        let sound = self.below(most + 1);
        self.or_wild(sound)
    }

    pub fn size(&mut self) -> u32 {
        let sound = self.pick(&[1, 1, 2, 3, 4, 5, 7, 8, 16, 17, 64, 65, 300]);
        self.or_wild(sound) as u32
    }

    pub fn pitch(&mut self, row: usize) -> usize {
        let padded = row.checked_next_multiple_of(self.pick(&[1, 1, 3, 4, 16, 256])).unwrap_or(row);
        self.or_wild(padded)
    }

    fn real(&mut self) -> f32 {
        self.pick(&[0.0, 0.0, 0.5, 1.0, -1.0, 2.5, 16.0, 1e-42, 1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN])
    }

    pub fn reals<const N: usize>(&mut self) -> [f32; N] {
        std::array::from_fn(|_| self.real())
    }

    /// With these axes in use.
    fn extent(&mut self, used: [bool; 3]) -> Extent {
        used.map(|is_used| if is_used { self.size() } else { self.or_wild(0) as u32 }).into()
    }

    pub fn any_extent(&mut self) -> Extent {
        let rank = self.below(3);
        self.extent([true, rank > 0, rank > 1])
    }

    /// A box that usually lies within `size`.
    pub fn part(&mut self, size: [usize; 3]) -> ([u32; 3], [u32; 3]) {
        let origin = size.map(|size| self.up_to(size.saturating_sub(1)));
        let extent = [0, 1, 2].map(|axis| self.up_to(size[axis].saturating_sub(origin[axis])) as u32);
        (origin.map(|at| at as u32), extent)
    }

    pub fn shape(&mut self) -> ArrayShape {
        match self.below(8) {
            0 => ArrayShape::cubemap(self.size()),
            1 => ArrayShape::layered_cubemap(self.size(), self.up_to(3) as u32),
            2 | 3 => ArrayShape::layered(self.any_extent(), self.size()),
            4 => ArrayShape { extent: self.any_extent(), layered: self.flag(), cubemap: self.flag() },
            _ => self.any_extent().into(),
        }
    }

    pub fn format(&mut self) -> Format {
        Format::new(self.pick(&Scalar::ALL), self.pick(&[1, 1, 1, 2, 2, 3, 4, 4, 4])).unwrap()
    }

    pub fn channels(&mut self) -> ChannelFormatDesc {
        let sound = ChannelFormatDesc::from(self.format());
        ChannelFormatDesc { y: self.or_wild(sound.y as usize) as u32, ..sound }
    }

    fn filter(&mut self) -> FilterMode {
        self.pick(&[FilterMode::Point, FilterMode::Linear])
    }

    fn precision(&mut self) -> Option<Precision> {
        self.pick(&[None, None, Some(Precision::Exact), Some(Precision::Cuda)])
    }

    pub fn texture_desc(&mut self) -> TextureDesc {
        use AddressMode::*;
        TextureDesc {
            address_mode: std::array::from_fn(|_| self.pick(&[Wrap, Clamp, Mirror, Border])),
            filter_mode: self.filter(),
            read_mode: self.pick(&[ReadMode::ElementType, ReadMode::NormalizedFloat]),
            srgb: self.flag(),
            border_color: if self.flag() { self.reals() } else { [0.0; 4] },
            normalized_coords: self.flag(),
            max_anisotropy: self.up_to(3) as u32,
            mipmap_filter_mode: self.filter(),
            mipmap_level_bias: self.real(),
            min_mipmap_level_clamp: self.real(),
            max_mipmap_level_clamp: self.real(),
            seamless_cubemap: self.flag(),
            precision: self.precision(),
        }
    }

    /// Usually one that fits texels of `stored`.
    pub fn view_format(&mut self, stored: Format) -> ViewFormat {
        let blocks = BlockFormat::ALL.into_iter().filter(|block| block.stored() == stored).map(ViewFormat::from);
        let plain: Vec<_> = (0..8).map(|_| self.format()).filter(|format| format.bytes() == stored.bytes()).collect();
        let any = [stored.into(), self.format().into(), self.pick(&BlockFormat::ALL).into()];
        self.pick(&blocks.chain(plain.into_iter().map(ViewFormat::from)).chain(any).collect::<Vec<_>>())
    }

    pub fn view(&mut self, whole: ResourceViewDesc) -> ResourceViewDesc {
        let mut range = |last: u32| {
            let first = self.up_to(last as usize) as u32;
            (first, first.wrapping_add(self.up_to(last.saturating_sub(first) as usize) as u32))
        };
        let (first_mipmap_level, last_mipmap_level) = range(whole.last_mipmap_level);
        let (first_layer, last_layer) = range(whole.last_layer);
        let extent = Extent { width: self.or_wild(whole.extent.width as usize) as u32, ..whole.extent };
        ResourceViewDesc { extent, first_mipmap_level, last_mipmap_level, first_layer, last_layer, ..whole }
    }

    pub fn image(&mut self) -> (ImageFormat, ImageDesc) {
        use {ChannelOrder::*, ChannelType::*, ImageType::*};
        let order = self.pick(&[R, A, Rg, Ra, Rgba, Bgra, Argb, Intensity, Luminance, Srgba]);
        let floats = self.pick(&[SnormInt8, SnormInt16, UnormInt8, UnormInt16, HalfFloat, Float]);
        let integers = self.pick(&[SignedInt8, SignedInt16, SignedInt32, UnsignedInt8, UnsignedInt16, UnsignedInt32]);
        let format = ImageFormat { order, channel_type: self.pick(&[floats, integers]) };
        let image_type = self.pick(&[Image1D, Image1DBuffer, Image1DArray, Image2D, Image2DArray, Image3D]);
        let has_rows = matches!(image_type, Image2D | Image2DArray | Image3D);
        let extent = self.extent([true, has_rows, matches!(image_type, Image1DArray | Image2DArray | Image3D)]);
        let row_pitch = if self.flag() { 0 } else { self.pitch(16 * extent.width as usize) };
        let slice_pitch = self.pitch(row_pitch.saturating_mul(extent.height as usize));
        (format, ImageDesc { image_type, extent, row_pitch, slice_pitch })
    }

    pub fn sampler(&mut self) -> Sampler {
        use AddressingMode::*;
        let addressing_mode = self.pick(&[None, ClampToEdge, Clamp, Repeat, MirroredRepeat]);
        Sampler {
            normalized_coords: self.flag(),
            addressing_mode,
            filter_mode: self.filter(),
            precision: self.precision(),
        }
    }

    /// It is small or empty, however large its axes are.
    pub fn grid(&mut self) -> [u32; 3] {
        let mut grid = [0; 3].map(|_| self.up_to(3) as u32);
        if grid.iter().any(|&count| count > 300) {
            let others: Vec<_> = (0..3).filter(|&axis| grid[axis] <= 300).chain([0]).collect();
            grid[self.pick(&others)] = 0;
        }
        grid
    }
}
