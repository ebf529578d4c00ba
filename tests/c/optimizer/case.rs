//! One random kernel with its launch and its arguments. A seed makes the same one on every device.
//!
//! Each thread writes only a cell of its own in each output, so no result depends on the order of threads. The kernel
//! mixes all that is exact into `v`, which it stores and branches on, and adds what may be rounded to `f`.

use texfetch::{Argument, Device, Result};

use super::memory::Plane;
use super::textures::Sampled;
use crate::differential::random::Random;

#[derive(Clone, Copy, PartialEq)]
pub enum Theme {
    Memory,
    Textures,
    Loops,
    Surfaces,
    Images,
    Tables,
}

type Reader = Box<dyn Fn() -> Result<Vec<u8>>>;

pub struct Case<'a> {
    pub gpu: &'a Device,
    pub random: Random,
    pub theme: Theme,
    pub is_opencl: bool,
    pub rank: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The threads that pass the guard, if the grid has that many.
    pub size: [u32; 3],
    pub arguments: Vec<Argument>,
    /// All memory that can be written, by name.
    pub watched: Vec<(String, Reader)>,
    /// How far rounding can move `f`.
    pub bound: f32,
    pub planes: Vec<Plane>,
    pub sampled: Vec<Sampled>,
    /// Whole statements that reach a surface, or write an image.
    pub texel_statements: Vec<String>,
    /// How often each loop around the statement that is being made can turn.
    pub turns: Vec<u32>,
    parameters: Vec<String>,
    notes: Vec<String>,
    body: String,
}

impl<'a> Case<'a> {
    pub fn new(gpu: &'a Device, theme: Theme, seed: u64) -> Result<Self> {
        let mut random = Random(seed << 8 | theme as u64);
        let rank = random.pick(&[1, 2, 2, 2, 3]);
        let blocks: &[_] = match rank {
            1 => &[[1, 1, 1], [7, 1, 1], [32, 1, 1], [100, 1, 1], [256, 1, 1], [1024, 1, 1]],
            2 => &[[16, 16, 1], [32, 8, 1], [5, 3, 1], [13, 7, 1], [64, 1, 1], [1, 33, 1], [32, 32, 1]],
            _ => &[[8, 8, 4], [3, 5, 2], [7, 3, 3], [16, 4, 1], [2, 2, 9]],
        };
        let (block, largest) = (random.pick(blocks), [[3000, 1, 1], [150, 70, 1], [40, 20, 12]][rank - 1]);
        let mut size = largest.map(|largest| 1 + random.below(largest) as u32);
        let grid = [0, 1, 2].map(|axis| match (size[axis].div_ceil(block[axis]), random.below(6)) {
            (enough, 0) if axis < rank => enough + 1,
            (enough @ 2.., 1) => enough - 1,
            (enough, _) => enough,
        });
        let has_guard = !random.one_in(6);
        if !has_guard {
            size = [0, 1, 2].map(|axis| grid[axis] * block[axis]);
        }
        let is_opencl = theme == Theme::Images || theme == Theme::Memory && random.one_in(5);
        let (arguments, watched, planes, sampled, texel_statements, turns, parameters, notes, body) =
            Default::default();
        #[rustfmt::skip]
        let mut case = Self {
            gpu, random, theme, is_opencl, rank, grid, block, size, arguments, watched, bound: 0.0, planes, sampled,
            texel_statements, turns, parameters, notes, body,
        };
        case.add_resources()?;
        case.body = case.whole_body(has_guard);
        Ok(case)
    }

    fn add_resources(&mut self) -> Result<()> {
        for (name, size) in ["w", "h", "d"].into_iter().zip(self.size) {
            self.integer(name, size as i32);
        }
        let (few, many) = (self.random.below(4) as i32, 17 + self.random.below(6) as i32);
        self.integer("few", few);
        self.integer("many", many);
        self.add_memory()?;
        for index in 0..=usize::from(self.random.one_in(3)) {
            match self.theme {
                Theme::Memory => {}
                Theme::Textures | Theme::Loops | Theme::Tables => self.add_texture(index)?,
                Theme::Surfaces => self.add_surfaces(index)?,
                Theme::Images => self.add_images(index)?,
            }
        }
        Ok(())
    }

    fn whole_body(&mut self, has_guard: bool) -> String {
        let ty = self.random.pick(&["int", "int", "int", "int", "unsigned", "size_t"]);
        let positions = ["x", "y", "z"].into_iter().enumerate().map(|(axis, name)| match self.is_opencl {
            _ if axis >= self.rank => format!("{ty} {name} = 0;\n"),
            true => format!("{ty} {name} = get_global_id({axis});\n"),
            false => format!("{ty} {name} = blockIdx.{name} * blockDim.{name} + threadIdx.{name};\n"),
        });
        let start =
            positions.collect::<String>() + "unsigned v = x * 7 + y * 131 + z * 1009; float f = 0; int steps = few;\n";
        let (outside, inside) =
            (&["x >= w", "y >= h", "z >= d"][..self.rank], &["x < w", "y < h", "z < d"][..self.rank]);
        let guard = match self.random.below(5) {
            _ if !has_guard => String::new(),
            0 => format!("if ({})", inside.join(" && ")),
            1 => outside.iter().map(|test| format!("if ({test}) return;\n")).collect(),
            2 => format!("if (x < 1 || y < {} || {}) return;\n", u8::from(self.rank > 1), outside.join(" || ")),
            _ => format!("if ({}) return;\n", outside.join(" || ")),
        };
        format!("{start}{guard}{{\n{}}}\n", self.work())
    }

    /// `note` tells the reader of a failure what the argument is.
    pub fn parameter(&mut self, declaration: String, argument: impl Into<Argument>, note: String) {
        self.notes.push(format!("// {declaration}: {note}\n"));
        self.parameters.push(declaration);
        self.arguments.push(argument.into());
    }

    pub fn integer(&mut self, name: &str, value: i32) {
        self.parameters.push(format!("int {name} /* {value} */"));
        self.arguments.push(value.into());
    }

    pub fn watch(&mut self, name: &str, read: impl Fn() -> Result<Vec<u8>> + 'static) {
        self.watched.push((name.into(), Box::new(read)));
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.random.bits() as u8).collect()
    }

    /// What a pointer to device memory starts with.
    pub fn space(&self) -> &'static str {
        if self.is_opencl { "global " } else { "" }
    }

    pub fn text(&self) -> String {
        let Self { grid, block, body, .. } = self;
        let (notes, parameters) = (self.notes.concat(), self.parameters.join(", "));
        let head = if self.is_opencl { "kernel" } else { "__global__" };
        format!("// {grid:?} blocks of {block:?}\n{notes}{head} void k({parameters}) {{\n{body}}}\n")
    }
}
