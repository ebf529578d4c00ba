//! The branches, loops and early returns of a random kernel.

use super::case::{Case, Theme};

impl Case<'_> {
    /// All that follows the guard.
    pub fn work(&mut self) -> String {
        let mut text = self.statements(2) + &self.themed();
        if matches!(self.theme, Theme::Loops | Theme::Tables) {
            text += &self.repeat(2);
        }
        text += &self.fill_cells();
        if self.random.one_in(2) {
            text += &self.statements(1);
        }
        if self.random.one_in(3) {
            text += &self.fill_cells();
        }
        if self.sampled.iter().any(|sampled| sampled.returns_floats) {
            text += "sums[(z * h + y) * w + x] = f;\n";
        }
        text
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..=self.random.below(2 + usize::from(self.theme == Theme::Memory))).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.below(16) {
            0..3 => self.store(),
            3 => self.reload(),
            4 => self.load_window(),
            5..8 if depth > 0 => {
                let (condition, then) = (self.condition(), self.statements(depth - 1));
                let otherwise = if self.random.one_in(2) { String::new() } else { self.statements(depth - 1) };
                format!("if ({condition}) {{\n{then}}} else {{\n{otherwise}}}\n")
            }
            8 if depth > 0 && self.turns.len() < 2 && self.random.one_in(2) => self.repeat(depth - 1),
            9 if self.random.one_in(2) => {
                let exits = if self.turns.is_empty() { &["return"][..] } else { &["return", "break", "continue"] };
                format!("if ({} && {}) {};\n", self.condition(), self.condition(), self.random.pick(exits))
            }
            10 => format!("v = {} ? v + in[x + y] : v ^ v >> 7;\n", self.condition()),
            _ => self.themed(),
        }
    }

    fn themed(&mut self) -> String {
        match (self.theme, self.random.below(4)) {
            (Theme::Memory, 0) => self.reload(),
            (Theme::Memory, 1) => self.load_window(),
            (Theme::Memory, _) => self.store(),
            (Theme::Surfaces, _) | (Theme::Images, 0) => self.random.pick(&self.texel_statements),
            _ => self.stencil(),
        }
    }

    /// Some are the same for all threads, some along one axis, and some depend on what was loaded.
    pub fn condition(&mut self) -> String {
        let conditions = [
            "v & 4",
            "v % 5 != 0",
            "(x & 1)",
            "x % 3 != 1",
            "x + 2 < w",
            "x - 2 < w / 2",
            "x > 2",
            "y != 1",
            "y + z < h / 2",
            "few > 1",
            "in[few] > 99",
            "steps & 1",
        ];
        format!("({})", self.random.pick(&conditions))
    }

    /// `steps` counts turns in a variable that threads can share for as long as they stay together.
    fn repeat(&mut self, depth: u32) -> String {
        let loops = [
            ("0", "many", 22),
            ("0", "many", 22),
            ("0", "many", 22),
            ("-few", "few + 1", 7),
            ("0", "few", 3),
            ("-1", "2", 3),
            ("0", "in[1] % 4", 3),
            ("0", "(int)y % 3", 2),
            ("(int)x % 4", "4", 4),
            ("0", "(int)(v % 4)", 3),
        ];
        // Inner loops are short, to keep sums of floats exact. A table needs a loop that is too long to be unrolled.
        let choices = match (self.turns.len(), self.theme) {
            (1.., _) => &loops[4..],
            (0, Theme::Tables) => &loops[..1],
            (0, _) => &loops,
        };
        let (first, limit, turns) = self.random.pick(choices);
        let counter = format!("i{}", self.turns.len());
        self.turns.push(turns);
        let body = self.themed() + &if self.random.one_in(2) { self.statements(depth.min(1)) } else { String::new() };
        self.turns.pop();
        format!(
            "for (int {counter} = {first}, end = {limit}; {counter} < end; {counter}++) {{
steps += {counter} + 1;\n{body}}}\nv += steps;\n"
        )
    }
}
