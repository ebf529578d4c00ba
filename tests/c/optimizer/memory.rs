//! The buffers of a random kernel, and its loads and stores.

use texfetch::{Buffer, Result};

use super::case::Case;

/// Bytes before and after every output, which no store may reach.
const GUARD: usize = 48;

/// A C type: its scalar, the bytes of that, and its lanes.
type Element = (&'static str, usize, usize);

const ELEMENTS: [Element; 13] = [
    ("uchar", 1, 1),
    ("char", 1, 1),
    ("ushort", 2, 1),
    ("short", 2, 1),
    ("uchar", 1, 2),
    ("uchar", 1, 3),
    ("uchar", 1, 4),
    ("ushort", 2, 2),
    ("ushort", 2, 3),
    ("uint", 4, 1),
    ("float", 4, 1),
    ("float", 4, 2),
    ("uint", 4, 4),
];

fn bytes_of((_, bytes, lanes): Element) -> usize {
    bytes * lanes
}

fn alignment(element: Element) -> usize {
    if element.2 == 3 { element.1 } else { bytes_of(element) }
}

/// An output in which each thread has a cell of `count` elements.
#[derive(Clone)]
pub struct Plane {
    /// Each reaches the same cells. With it, the elements from where it points to the first cell.
    pointers: Vec<(String, i64)>,
    element: Element,
    count: usize,
    /// Where a thread's cell is, and the parameter that has the bytes of a row.
    row: String,
    column: String,
    pitch: String,
    has_whole_rows: bool,
}

impl Case<'_> {
    pub fn add_memory(&mut self) -> Result<()> {
        let threads = self.size.iter().product::<u32>() as usize;
        for index in 0..=self.random.below(2) {
            self.add_plane(index, threads)?;
        }
        let (sums, start) = (self.gpu.upload(&vec![1e30_f32; threads + GUARD])?, self.random.pick(&[4, 4, 5, 6]));
        self.parameter(
            format!("{}float* sums", self.space()),
            &sums.slice(start..start + threads)?,
            format!("at {start}"),
        );
        self.watch("sums", move || sums.cast::<u8>()?.read());
        Ok(())
    }

    fn element(&mut self, is_fit: impl Fn(Element) -> bool) -> Element {
        let fit = ELEMENTS.into_iter().filter(|&element| is_fit(element) && !(self.is_opencl && element.2 == 3));
        self.random.pick(&Vec::from_iter(fit))
    }

    fn add_plane(&mut self, index: usize, threads: usize) -> Result<()> {
        let widest = self.random.pick(&[1, 4, 16]);
        let element = self.element(|element| bytes_of(element) <= widest);
        let (each, unit, count) = (bytes_of(element), alignment(element), self.random.pick(&[1, 1, 1, 2, 3, 4]));
        let [width, height, depth] = self.size.map(|size| size as usize);
        let (row, column, columns, rows) = match self.random.below(8) {
            0 => ("(z * h + y)", "(w - 1 - x)", width, height * depth),
            1 => ("(z * h + h - 1 - y)", "x", width, height * depth),
            2 => ("(z * w + x)", "y", height, width * depth),
            _ => ("(z * h + y)", "x", width, height * depth),
        };
        let pitch = match self.random.below(3) {
            0 => (columns * count * each).next_multiple_of(16),
            _ => columns * count * each + unit * self.random.below(4),
        };
        // A slice that lacks the first or the last cells shows that stores to them are dropped.
        let [skipped, cut] = [(); 2].map(|()| self.random.pick(&[0, 0, 0, 1, 2, 5]).min((columns * count - 1) / 2));
        let start = GUARD + if self.random.one_in(2) { 0 } else { unit * self.random.below(8) };
        let end = start + pitch * (rows - 1) + (columns * count - skipped - cut) * each;
        let input_start = (end + GUARD).next_multiple_of(4);
        let bytes = self.bytes(input_start + if index == 0 { 4 * threads + self.size[0] as usize % 4 } else { 0 });
        let buffer = self.gpu.upload(&bytes)?;

        let mut pointers = vec![(format!("out{index}"), -(skipped as i64))];
        self.pointer(&pointers[0].0, &buffer, start, end)?;
        if self.random.one_in(4) {
            let earlier = self.random.pick(&[0, 0, 1, 3]);
            pointers.push((format!("alias{index}"), earlier as i64 - skipped as i64));
            self.pointer(&pointers[1].0, &buffer, start - earlier * each, end)?;
        }
        if index == 0 {
            match self.random.below(4) {
                0 => self.pointer("in", &buffer, input_start, bytes.len())?,
                _ => self.pointer("in", &self.gpu.upload(&bytes[input_start..])?, 0, bytes.len() - input_start)?,
            }
        }
        let (name, has_whole_rows) = (format!("pitch{index}"), pitch % each == 0);
        self.integer(&name, pitch as i32);
        self.watch(&pointers[0].0, move || buffer.read());
        let (row, column) = (row.into(), column.into());
        self.planes.push(Plane { pointers, element, count, row, column, pitch: name, has_whole_rows });
        Ok(())
    }

    fn pointer(&mut self, name: &str, buffer: &Buffer<u8>, start: usize, end: usize) -> Result<()> {
        let note = format!("bytes {start}..{end} of {}", buffer.len());
        self.parameter(format!("{}unsigned char* {name}", self.space()), &buffer.slice(start..end)?, note);
        Ok(())
    }

    /// Element `at` of the thread's cell, in one of the ways that kernels spell it.
    fn place(&mut self, plane: &Plane, at: usize) -> String {
        let Plane { row, column, pitch, count, .. } = plane;
        let (pointer, first) = self.random.pick(&plane.pointers);
        let (ty, each) = (type_name(plane.element.0, plane.element.2), bytes_of(plane.element));
        let (space, index) = (self.space(), format!("{column} * {count} + {}", first + at as i64));
        match self.size[0] % 3 {
            0 if plane.has_whole_rows => format!("(({space}{ty}*){pointer})[{row} * ({pitch} / {each}) + {index}]"),
            1 => format!("(({space}{ty}*)({pointer} + (size_t){row} * {pitch}))[(int)({index})]"),
            _ => format!("(({space}{ty}*)({pointer} + {row} * {pitch}))[(int)({index})]"),
        }
    }

    /// Some of the thread's cell, of the plane's own type or of a narrower one.
    fn part(&mut self) -> (String, Element) {
        let plane = self.random.pick(&self.planes);
        let at = self.random.below(plane.count);
        let place = self.place(&plane, at);
        if self.random.one_in(2) {
            return (place, plane.element);
        }
        let part = self
            .element(|part| bytes_of(part) <= bytes_of(plane.element) && alignment(part) <= alignment(plane.element));
        let index = self.random.below(bytes_of(plane.element) / bytes_of(part));
        (format!("(({}{}*)&{place})[{index}]", self.space(), type_name(part.0, part.2)), part)
    }

    /// A vector or a scalar, made from `v`.
    pub fn value(&mut self, scalar: &str, lanes: usize) -> String {
        let mask = if scalar == "float" { " & 1023" } else { "" };
        let ty = type_name(scalar, 1);
        let values: Vec<_> = (0..lanes).map(|_| format!("({ty})(v >> {}{mask})", self.random.below(20))).collect();
        match (lanes, self.is_opencl) {
            (1, _) => values.concat(),
            (_, true) => format!("({scalar}{lanes})({})", values.join(", ")),
            (_, false) => format!("make_{scalar}{lanes}({})", values.join(", ")),
        }
    }

    pub fn store(&mut self) -> String {
        let (place, (scalar, _, lanes)) = self.part();
        format!("{place} = {};\n", self.value(scalar, lanes))
    }

    /// Stores all of each cell, or nearly, so that neighbours' stores touch.
    pub fn fill_cells(&mut self) -> String {
        let mut text = String::new();
        for plane in self.planes.clone() {
            let is_backwards = self.random.one_in(4);
            for step in 0..plane.count {
                let place = self.place(&plane, if is_backwards { plane.count - 1 - step } else { step });
                let value = self.value(plane.element.0, plane.element.2);
                text += &match self.random.below(10) {
                    0 if plane.count > 1 => String::new(),
                    1 => format!("if ({}) {place} = {value};\n", self.condition()),
                    _ => format!("{place} = {value};\n"),
                };
            }
        }
        text
    }

    /// Reads back from the thread's own cell.
    pub fn reload(&mut self) -> String {
        let (place, element) = self.part();
        mixed(&place, element, self.is_opencl)
    }

    /// Reads neighbours in the input, which may lie outside it.
    pub fn load_window(&mut self) -> String {
        let element = self.element(|element| alignment(element) <= 4);
        let (ty, space) = (type_name(element.0, element.2), self.space());
        let (row, column) = self.random.pick(&[("y", "x"), ("y", "x"), ("y", "x / 2"), ("z", "v % 9"), ("0", "few")]);
        let loads = (0..=self.random.below(4)).map(|_| {
            let (down, right) = (self.random.below(3) as i32 - 1, self.random.below(3) as i32 - 1);
            let place = format!("(({space}const {ty}*)in)[({row} + {down}) * w + {column} + {right}]");
            mixed(&place, element, self.is_opencl)
        });
        loads.collect()
    }
}

/// Mixes the bits of the last lane into `v`.
fn mixed(place: &str, (scalar, _, lanes): Element, is_opencl: bool) -> String {
    let lane = ["", ".y", ".z", ".w"][lanes - 1];
    let cast = match (scalar, is_opencl) {
        ("float", true) => "as_uint",
        ("float", false) => "__float_as_uint",
        _ => "",
    };
    format!("v = v * 31 + {cast}({place}{lane});\n")
}

pub fn type_name(scalar: &str, lanes: usize) -> String {
    match (scalar.strip_prefix('u'), lanes) {
        (Some(signed), 1) => format!("unsigned {signed}"),
        (None, 1) => scalar.into(),
        _ => format!("{scalar}{lanes}"),
    }
}
