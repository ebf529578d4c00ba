//! Random statements and functions. Each function mixes what it computes into a variable `hash`, and returns that.

use super::expressions::{Generator, REALS, Scope, Variable};
use super::program::COLUMNS;

impl Generator {
    /// The function `case_N`, after its struct and its helpers. Many are tiny, so that a fault shows in little code.
    pub fn case(mut self) -> String {
        let size = self.random.pick(&[1, 1, 1, 2, 2, 3, 4, 6]);
        let has_memory = size > 1 && !self.random.one_in(3);
        let mut text = String::new();
        if has_memory {
            let [item, first, last] = self.memory_types.map(|ty| ty.name);
            text += &format!("typedef struct {{ {first} first; {item} items[4]; {last} last; }} {};\n", self.record());
        }
        if size > 1 && self.random.one_in(2) {
            text += &self.formula();
        }
        if has_memory && self.random.one_in(2) {
            text += &self.procedure();
        }

        self.scope = Scope::default();
        let mut body = "u64 hash = 0;\n".to_owned() + &self.inputs();
        if has_memory {
            let [array, items] = [(); 2].map(|()| self.items());
            let [item, first, last] = self.memory_types.map(|ty| ty.name);
            let (record, a, b) = (self.record(), self.integer(0), self.integer(0));
            body += &format!("{item} array[4] = {array}, *pointer = array + 1;\n");
            body += &format!("{record} record = {{({first}){a}, {items}, ({last}){b}}};\n");
            self.scope.has_memory = true;
        }
        body += &self.body(size);
        let signature =
            format!("u64 case_{}(const u64* integers, const float* floats, const double* doubles)", self.number);
        text + &function(&signature, &body)
    }

    /// Declares the variables. Those that start from a literal exercise the folding of constants.
    fn inputs(&mut self) -> String {
        let literal_odds = self.random.pick(&[1, 3, 8, 8]);
        let mut text = String::new();
        for column in 0..COLUMNS {
            let value =
                if self.random.one_in(literal_odds) { self.integer_literal() } else { format!("integers[{column}]") };
            text += &self.declare(&value);
            let (ty, name) = (REALS[column % 2], self.name("real"));
            let value = if self.random.one_in(literal_odds) { self.real_literal() } else { format!("{ty}s[{column}]") };
            text += &format!("{ty} {name} = {value};\n");
            self.scope.arbitrary.push(name);
        }
        text
    }

    fn formula(&mut self) -> String {
        self.scope = Scope::default();
        let (name, parameters) = (self.name("formula"), [self.parameter(), self.parameter()].join(", "));
        let signature = format!("{} {name}({parameters})", self.integer_type().name);
        let body =
            format!("if ({}) return {};\nreturn {};\n", self.condition(1), self.integer(1), self.full_expression());
        self.formulas.push(name);
        function(&signature, &body)
    }

    /// It gets a copy of its caller's record, and writes to its caller's memory through `pointer`.
    fn procedure(&mut self) -> String {
        self.scope = Scope::default();
        let (name, parameters) = (self.name("procedure"), [self.parameter(), self.parameter()].join(", "));
        let item = self.memory_types[0].name;
        let signature = format!("u64 {name}({parameters}, {} record, {item}* pointer)", self.record());
        let start = format!("u64 hash = 1;\n{item} array[4] = {};\n", self.items());
        self.scope.has_memory = true;
        let body = format!("{start}pointer[1] ^= {};\n{}", self.integer(1), self.body(2));
        self.procedures.push(name);
        function(&signature, &body)
    }

    fn body(&mut self, size: usize) -> String {
        let mut text: String = (0..size).map(|_| self.statement(size.min(3) - 1)).collect();
        text += &mix(&self.full_expression());
        text.extend(self.scope.variables.iter().map(|variable| mix(&variable.name)));
        if self.scope.has_memory {
            text += &format!("for (int i = 0; i < 4; ++i) {}", mix("array[i] * 3ul + record.items[i]"));
            text += &mix("record.first * 3ul + record.last");
        }
        text + "return hash;\n"
    }

    fn statement(&mut self, depth: usize) -> String {
        if depth > 0 && self.random.one_in(2) {
            return match self.random.below(7) {
                0 => format!("if ({}) {}\n", self.test(), self.block(depth)),
                1 | 2 => format!("if ({}) {} else {}\n", self.test(), self.block(depth), self.block(depth)),
                3 => self.switch(depth),
                _ => self.repetition(depth),
            };
        }
        match self.random.below(14) {
            0..=2 if self.scope.has_memory => self.with_effects(|this| {
                let place = this.place_in_memory(1);
                this.change(&place, 2) + ";\n"
            }),
            3 | 4 if self.scope.has_memory => self.memory_statement(),
            5 | 6 if self.scope.in_loop || self.scope.in_switch => {
                let jump = if self.scope.in_loop && self.random.one_in(2) { "continue" } else { "break" };
                format!("if ({}) {jump};\n", self.test())
            }
            7 if self.random.one_in(2) => {
                format!("if ({} && {}) return hash + {};\n", self.test(), self.test(), self.integer(1))
            }
            8 => {
                let value = self.full_expression();
                self.declare(&value)
            }
            9 => self.real_statement(),
            10 | 11 => mix(&self.full_expression()),
            _ => self.with_effects(|this| {
                let variable = this.random.pick(&this.scope.variables);
                this.change(&variable, 2) + ";\n"
            }),
        }
    }

    fn test(&mut self) -> String {
        self.with_effects(|this| this.condition(1))
    }

    fn block(&mut self, depth: usize) -> String {
        let outer = self.scope.clone();
        let mut text: String = (0..1 + self.random.below(2)).map(|_| self.statement(depth - 1)).collect();
        text += &mix(&self.integer(0));
        self.scope = outer;
        braces(&text)
    }

    /// A loop of at most four turns. Its counter moves in the header, so `continue` cannot keep it from ending.
    fn repetition(&mut self, depth: usize) -> String {
        let outer = self.scope.clone();
        let (counter, ty) = (self.name("turn"), self.random.pick(&["int", "unsigned", "short", "unsigned long"]));
        let turns =
            if self.random.one_in(2) { self.random.below(5).to_string() } else { format!("({} & 3)", self.integer(1)) };
        let limit = self.name("turns");
        let form = self.random.below(5);
        self.scope.in_loop = true;
        self.scope.counters.push(if form == 0 { format!("((int)({counter} * 4))") } else { counter.clone() });
        let body = self.block(depth);
        self.scope = outer;
        let repetition = match form {
            0 => format!("for (float {counter} = 0; {counter} * 4 < {limit}; {counter} += 0.25f) {body}"),
            1 => format!("{ty} {counter} = {limit};\nwhile ({counter}-- > 0) {body}"),
            2 => format!("{ty} {counter} = 0;\ndo {body} while (++{counter} < {limit});"),
            3 => {
                format!("for ({ty} {counter} = 0;;) {}", braces(&format!("if ({counter}++ >= {limit}) break;\n{body}")))
            }
            _ => format!("for ({ty} {counter} = 0; {counter} < {limit}; {counter}++) {body}"),
        };
        format!("const int {limit} = {turns};\n{repetition}\n")
    }

    fn switch(&mut self, depth: usize) -> String {
        let value = format!("({}){} % 4", self.random.pick(&["int", "signed char", "long"]), self.full_expression());
        let was_in_switch = std::mem::replace(&mut self.scope.in_switch, true);
        let mut labels = vec!["case -2:", "case -1:", "case 0:", "case 1:", "case 2:", "case 3:", "default:"];
        let mut text = String::new();
        for _ in 0..2 + self.random.below(2) {
            for _ in 0..1 + self.random.below(2) {
                text += labels.remove(self.random.below(labels.len()));
                text += " ";
            }
            text += &self.block(depth);
            text += self.random.pick(&["\n", " break;\n"]);
        }
        self.scope.in_switch = was_in_switch;
        format!("switch ({value}) {}\n", braces(&text))
    }

    /// `pointer` always has two items before the end of its array.
    fn memory_statement(&mut self) -> String {
        let item = self.memory_types[0].name;
        match self.random.below(6) {
            0 | 1 if !self.procedures.is_empty() => {
                let (name, a, b) = (self.random.pick(&self.procedures), self.integer(1), self.integer(1));
                mix(&format!("{name}({a}, {b}, record, pointer)"))
            }
            2 => {
                let (start, value) = (self.random.pick(&["array", "record.items"]), self.integer(1));
                let body = format!("u64 value = {value} + (p - {start});\n*p++ += value;\n");
                format!("for ({item}* p = {start}; p != {start} + 4;) {}\n", braces(&body))
            }
            3 => {
                let copy = format!("{} copy = record;\ncopy.last ^= {};\n", self.record(), self.integer(1));
                braces(&format!("{copy}*pointer = copy.first;\nif ({}) record = copy;\n", self.test())) + "\n"
            }
            _ => format!("pointer = {} ? array + ({} & 1) : &record.items[2];\n", self.test(), self.integer(0)),
        }
    }

    /// Compound assignments that involve reals, all of them exact and in range.
    fn real_statement(&mut self) -> String {
        let (name, ty) = (self.name("exact"), self.random.pick(&REALS));
        if self.random.one_in(3) {
            let text = format!("{ty} {name} = {};\n", self.short_real(1));
            self.scope.short_reals.push(name);
            return text;
        }
        let ty = self.random.pick(&[ty, ty, "int", "short"]);
        let mut text = format!("{ty} {name} = {};\n", self.short_real(1));
        text += &format!("{name} {} {};\n", self.random.pick(&["*=", "+=", "-="]), self.short_real(0));
        text += &format!("{name} {} {};\n", self.random.pick(&["+=", "-="]), self.exact_real(0));
        text += &format!("{name}{};\n", self.random.pick(&["++", "--", " /= 4", " *= -1.5f"]));
        text + &mix(&format!("float_bits({name})"))
    }

    fn declare(&mut self, value: &str) -> String {
        format!("{} = {value};\n", self.parameter())
    }

    /// Brings a new variable into scope, and gives its type and name.
    fn parameter(&mut self) -> String {
        let variable = Variable { name: self.name("v"), ty: self.integer_type() };
        let text = format!("{} {}", variable.ty.name, variable.name);
        self.scope.variables.push(variable);
        text
    }

    /// The initializer of four items, of which the last may be left to be zero. C++ does not narrow within braces.
    fn items(&mut self) -> String {
        let item = self.memory_types[0].name;
        let items: Vec<_> = (0..3 + self.random.below(2)).map(|_| format!("({item}){}", self.integer(0))).collect();
        format!("{{{}}}", items.join(", "))
    }

    fn record(&self) -> String {
        format!("Record{}", self.number)
    }

    fn name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}_{}", self.number, self.names_made)
    }
}

fn mix(value: &str) -> String {
    format!("hash = hash * 31 + ({value});\n")
}

fn braces(statements: &str) -> String {
    statements.lines().fold("{\n".to_owned(), |text, line| text + "    " + line + "\n") + "}"
}

fn function(signature: &str, body: &str) -> String {
    format!("static __device__ {signature} {}\n", braces(body))
}
