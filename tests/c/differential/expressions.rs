//! Random expressions that have one right value, given that signed integers wrap.
//!
//! Drivers fuse and reorder float operations. So an arbitrary real takes part in a single operation, and chains are
//! made only of reals so short that every order is exact.

use super::random::Random;

#[derive(Clone, Copy)]
pub struct Integer {
    pub name: &'static str,
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    const fn new(name: &'static str, bits: u32, is_signed: bool) -> Self {
        Self { name, bits, is_signed }
    }
}

const INTEGERS: [Integer; 14] = [
    Integer::new("bool", 1, false),
    Integer::new("char", 8, true),
    Integer::new("signed char", 8, true),
    Integer::new("unsigned char", 8, false),
    Integer::new("short", 16, true),
    Integer::new("unsigned short", 16, false),
    Integer::new("int", 32, true),
    Integer::new("signed", 32, true),
    Integer::new("unsigned", 32, false),
    Integer::new("unsigned int", 32, false),
    Integer::new("long", 64, true),
    Integer::new("unsigned long", 64, false),
    Integer::new("long long", 64, true),
    Integer::new("unsigned long long", 64, false),
];
pub const REALS: [&str; 2] = ["float", "double"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
/// These are defined for all operands.
const TOTAL_OPERATORS: [&str; 6] = ["+", "-", "*", "&", "|", "^"];

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Integer,
}

/// What the code being written can name.
#[derive(Clone, Default)]
pub struct Scope {
    /// No pointer leads to these.
    pub variables: Vec<Variable>,
    /// The counters of the enclosing loops, which are only read.
    pub counters: Vec<String>,
    /// Reals of any value, which never change.
    pub arbitrary: Vec<String>,
    /// Reals that hold a multiple of a quarter, no larger than 64.
    pub short_reals: Vec<String>,
    /// Whether there are `array`, `record` and `pointer`. Only whole statements change those.
    pub has_memory: bool,
    pub in_loop: bool,
    pub in_switch: bool,
}

/// Writes one case.
pub struct Generator {
    pub random: Random,
    pub number: usize,
    pub scope: Scope,
    /// The type of the items of `array` and `record.items`, and those of the fields `record.first` and `record.last`.
    pub memory_types: [Integer; 3],
    /// Functions of two integers, without side effects.
    pub formulas: Vec<String>,
    /// Functions that write through a pointer.
    pub procedures: Vec<String>,
    pub names_made: usize,
    /// Variables that the current full expression may change once, and so must not otherwise read.
    changeable: Vec<Variable>,
}

impl Generator {
    pub fn new(mut random: Random, number: usize) -> Self {
        Self {
            memory_types: [(); 3].map(|()| random.pick(&INTEGERS)),
            random,
            number,
            scope: Scope::default(),
            formulas: Vec::new(),
            procedures: Vec::new(),
            names_made: 0,
            changeable: Vec::new(),
        }
    }

    pub fn integer_type(&mut self) -> Integer {
        self.random.pick(&INTEGERS)
    }

    /// Lets what `write` makes have side effects, none of them unsequenced with another use of its variable.
    pub fn with_effects(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let all = self.scope.variables.clone();
        while self.scope.variables.len() > 1 && self.random.one_in(2) {
            let index = self.random.below(self.scope.variables.len());
            self.changeable.push(self.scope.variables.remove(index));
        }
        let text = write(self);
        self.changeable.clear();
        self.scope.variables = all;
        text
    }

    pub fn full_expression(&mut self) -> String {
        let depth = 1 + self.random.below(3);
        self.with_effects(|this| this.integer(depth))
    }

    /// An expression of some integer type, which can be the operand of any operator.
    pub fn integer(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf() };
        if self.random.one_in(3)
            && let Some(variable) = self.changeable.pop()
        {
            return self.effect(variable, depth);
        }
        match self.random.below(20) {
            0..=3 => {
                format!("({} {} {})", self.integer(depth), self.random.pick(&TOTAL_OPERATORS), self.integer(depth))
            }
            4 => format!("({} {} {})", self.integer(depth), self.random.pick(&["/", "%"]), self.divisor(depth)),
            5 | 6 => {
                let (ty, operator) = (self.integer_type(), self.random.pick(&["<<", ">>"]));
                format!("(({}){} {operator} {})", ty.name, self.integer(depth), self.shift_count(ty, depth))
            }
            7 | 8 => self.condition(depth),
            9 => format!("({}{})", self.random.pick(&["-", "~", "!", "+"]), self.integer(depth)),
            10 | 11 => format!("(({}){})", self.integer_type().name, self.integer(depth)),
            12 => format!("({} ? {} : {})", self.condition(depth), self.integer(depth), self.integer(depth)),
            13 => self.without_parentheses(),
            14 if !self.formulas.is_empty() => {
                format!("{}({}, {})", self.random.pick(&self.formulas), self.integer(depth), self.integer(depth))
            }
            15 | 16 => self.single_real_operation(depth),
            17 => format!("((int)({} * 16))", self.exact_real(depth)),
            18 if self.random.one_in(3) => format!("sizeof({} + {})", self.integer(depth), self.leaf()),
            _ => self.leaf(),
        }
    }

    pub fn condition(&mut self, depth: usize) -> String {
        let comparison = self.random.pick(&COMPARISONS);
        match self.random.below(9) {
            0 | 1 if depth > 0 => {
                let operator = self.random.pick(&["&&", "||"]);
                format!("({} {operator} {})", self.condition(depth - 1), self.integer(depth))
            }
            2 => format!("({} & {})", self.integer(depth), 1 << self.random.below(4)),
            3 => format!("({} {comparison} {})", self.arbitrary_real(), self.arbitrary_real()),
            4 => match self.random.below(3) {
                0 => format!("(!{})", self.arbitrary_real()),
                1 => format!("(!({} {comparison} {}))", self.arbitrary_real(), self.integer(depth)),
                _ => format!("({} {comparison} {})", self.exact_real(0), self.short_real(0)),
            },
            _ => format!("({} {comparison} {})", self.integer(depth), self.integer(depth)),
        }
    }

    fn leaf(&mut self) -> String {
        match self.random.below(8) {
            0 | 1 => self.integer_literal(),
            2 if !self.scope.counters.is_empty() => self.random.pick(&self.scope.counters),
            3 | 4 if self.scope.has_memory => self.place_in_memory(0).name,
            _ if self.scope.variables.is_empty() => self.integer_literal(),
            _ => self.random.pick(&self.scope.variables).name,
        }
    }

    pub fn integer_literal(&mut self) -> String {
        let (value, suffix) = (self.random.integer(), self.random.pick(&["", "", "", "u", "l", "ul", "ll", "ULL"]));
        match self.random.below(8) {
            0 => self.random.pick(&["true", "false", "'a'", "'\\n'", "'\\xf0'", "0177"]).to_owned(),
            1 | 2 => format!("{:#x}{suffix}", value >> self.random.pick(&[0, 32])),
            // The most negative value has no literal.
            _ => format!("({}{suffix})", (value as i64).max(-i64::MAX)),
        }
    }

    pub fn place_in_memory(&mut self, depth: usize) -> Variable {
        let [item, first, last] = self.memory_types;
        let (name, ty) = match self.random.below(8) {
            0 => ("record.first".to_owned(), first),
            1 => ("(&record)->last".to_owned(), last),
            2 => (format!("record.items[{} & 3]", self.integer(depth)), item),
            3 => (format!("array[{} & 3]", self.integer(depth)), item),
            4 => (format!("array[{}]", self.random.below(4)), item),
            5 => (format!("pointer[{} & 1]", self.integer(depth)), item),
            _ => ("(*pointer)".to_owned(), item),
        };
        Variable { name, ty }
    }

    /// Tests precedence.
    fn without_parentheses(&mut self) -> String {
        let mut text = self.leaf();
        for _ in 0..2 + self.random.below(3) {
            let operators = [&TOTAL_OPERATORS[..], &TOTAL_OPERATORS, &COMPARISONS, &["&&", "||"]];
            let operators = self.random.pick(&operators);
            text += &format!(" {} {}", self.random.pick(operators), self.leaf());
        }
        format!("({text})")
    }

    /// Neither 0 nor -1.
    fn divisor(&mut self, depth: usize) -> String {
        match self.random.below(3) {
            0 => self.random.pick(&["1", "2", "3", "7u", "16", "(-4)", "(-10)", "256ul", "0x100000001"]).to_owned(),
            1 => format!("(({} & 255) + 1)", self.integer(depth)),
            _ => format!("(({} | 1) & ~2)", self.integer(depth)),
        }
    }

    fn shift_count(&mut self, shifted: Integer, depth: usize) -> String {
        let width = shifted.bits.max(32) as usize;
        if self.random.one_in(2) {
            self.random.below(width).to_string()
        } else {
            format!("({} & {})", self.integer(depth), width - 1)
        }
    }

    /// An assignment, increment or decrement.
    pub fn change(&mut self, Variable { name, ty }: &Variable, depth: usize) -> String {
        match self.random.below(10) {
            // C++ does not step a bool.
            0 if ty.bits > 1 => format!("{name}{}", self.random.pick(&["++", "--"])),
            1 if ty.bits > 1 => format!("{}{name}", self.random.pick(&["++", "--"])),
            2 => format!("{name} {} {}", self.random.pick(&["/=", "%="]), self.divisor(depth)),
            3 => format!("{name} {} {}", self.random.pick(&["<<=", ">>="]), self.shift_count(*ty, depth)),
            4 | 5 => format!("{name} = {}", self.integer(depth)),
            _ => format!("{name} {}= {}", self.random.pick(&TOTAL_OPERATORS), self.integer(depth)),
        }
    }

    /// Changes `variable`, and may read it again after a sequence point.
    fn effect(&mut self, variable: Variable, depth: usize) -> String {
        let change = self.change(&variable, depth);
        let name = variable.name;
        match self.random.below(6) {
            0 => format!("({change}, {name} ^ {})", self.integer(depth)),
            1 => format!("(({change}) {} {name} > {})", self.random.pick(&["&&", "||"]), self.integer(depth)),
            2 => format!("(({change}) & 1 ? {name} : {})", self.integer(depth)),
            _ => format!("({change})"),
        }
    }

    pub fn real_literal(&mut self) -> String {
        let value = self.random.ordinary_real();
        if self.random.one_in(2) { format!("({:?}f)", value as f32) } else { format!("({value:?})") }
    }

    fn arbitrary_real(&mut self) -> String {
        if self.scope.arbitrary.is_empty() || self.random.one_in(4) {
            self.real_literal()
        } else {
            self.random.pick(&self.scope.arbitrary)
        }
    }

    /// One rounded operation or conversion, whose result leaves as an integer.
    fn single_real_operation(&mut self, depth: usize) -> String {
        let (bits, left) = (self.random.pick(&["float_bits", "double_bits"]), self.arbitrary_real());
        let operator = self.random.pick(&["+", "-", "*", "/"]);
        match self.random.below(8) {
            0 => format!("{bits}({})", self.integer(depth)),
            1 => format!("{bits}({}{left})", self.random.pick(&["", "-", "(float)"])),
            // A driver may take x * 0 for 0 and x - x for 0, whatever x is.
            2 => format!("{bits}({left} {operator} ({} | 1))", self.integer(depth)),
            3 | 4 => {
                let ty = self.integer_type();
                let limit = 2_f64.powi(ty.bits as i32 - i32::from(ty.is_signed));
                let floor = if ty.is_signed { -limit } else { -1.0 };
                format!("({left} > {floor:?}f && {left} < {limit:?}f ? ({}){left} : 0)", ty.name)
            }
            _ => {
                let right = Some(self.arbitrary_real()).filter(|right| *right != left);
                format!("{bits}({left} {operator} {})", right.unwrap_or_else(|| self.real_literal()))
            }
        }
    }

    /// A multiple of a quarter, no larger than 64.
    pub fn short_real(&mut self, depth: usize) -> String {
        match self.random.below(4) {
            0 => format!("({:?}{})", self.random.below(129) as f64 / 4.0 - 16.0, self.random.pick(&["f", ""])),
            1 if !self.scope.short_reals.is_empty() => self.random.pick(&self.scope.short_reals),
            _ => format!("(({})({} % 64))", self.random.pick(&REALS), self.integer(depth)),
        }
    }

    /// A multiple of a sixteenth, no larger than 2^13.
    pub fn exact_real(&mut self, depth: usize) -> String {
        let (a, b, sign) = (self.short_real(depth), self.short_real(0), self.random.pick(&["+", "-"]));
        match self.random.below(5) {
            0 => format!("({a} {sign} {b})"),
            1 => format!("({a} * {b} {sign} {})", self.short_real(0)),
            2 => format!("(-{a} / 4 {sign} {b})"),
            3 => format!("({a} * {factor} / {factor} {sign} {b})", factor = 3 + self.random.below(50)),
            _ => format!("({} ? {a} : {b})", self.integer(depth)),
        }
    }
}
