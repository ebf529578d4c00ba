//! The few directives that the files of `shaders/` use.
//!
//! `{{name}}` is a variable, and a line may be `#if a && !b`, `#else`, `#for i in count` or `#end`.

use std::fmt::Display;

use rustc_hash::FxHashMap;

/// The lines of a file that are neither empty nor comments.
pub(crate) fn code_lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.trim_start().starts_with("//") && !line.is_empty())
}

/// The values of a template's variables. A flag is a variable that is `true`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variables(FxHashMap<&'static str, String>);

impl Variables {
    pub fn set(&mut self, name: &'static str, value: impl Display) -> &mut Self {
        self.0.insert(name, value.to_string());
        self
    }

    fn holds(&self, condition: &str) -> bool {
        condition.split("&&").map(str::trim).all(|term| {
            let flag = term.trim_start_matches('!');
            self.0.get(flag).is_some_and(|value| value == "true") == (flag == term)
        })
    }

    pub fn expand(&self, lines: &[&'static str]) -> String {
        let mut text = String::new();
        self.expand_lines(lines, &mut Vec::new(), &mut text);
        text
    }

    fn expand_lines(&self, mut lines: &[&'static str], counters: &mut Vec<(&'static str, String)>, text: &mut String) {
        while let Some((line, rest)) = lines.split_first() {
            lines = rest;
            if let Some(condition) = line.strip_prefix("#if ") {
                let (then, otherwise) = take_block(&mut lines);
                self.expand_lines(if self.holds(condition) { then } else { otherwise }, counters, text);
            } else if let Some((counter, count)) = line.strip_prefix("#for ").and_then(|head| head.split_once(" in ")) {
                let (body, _) = take_block(&mut lines);
                let count: u32 = self.0.get(count).map_or(count, String::as_str).parse().expect("a count is a number");
                for turn in 0..count {
                    counters.push((counter, turn.to_string()));
                    self.expand_lines(body, counters, text);
                    counters.pop();
                }
            } else {
                self.substitute(line, counters, text);
            }
        }
    }

    fn substitute(&self, line: &str, counters: &[(&str, String)], text: &mut String) {
        let mut parts = line.split("{{");
        text.extend(parts.next());
        for part in parts {
            let (name, after) = part.split_once("}}").expect("a variable is closed");
            let counter = counters.iter().find(|(counter, _)| *counter == name).map(|(_, value)| value);
            *text += counter.or(self.0.get(name)).unwrap_or_else(|| panic!("`{name}` is not set for: {line}"));
            *text += after;
        }
        text.push('\n');
    }
}

/// Takes the lines up to the matching `#end`, split at their `#else`.
fn take_block<'a>(lines: &mut &'a [&'static str]) -> (&'a [&'static str], &'a [&'static str]) {
    let (all, mut depth, mut middle) = (*lines, 0, None);
    for (at, line) in all.iter().enumerate() {
        match *line {
            "#else" if depth == 0 => middle = Some(at),
            "#end" if depth == 0 => {
                *lines = &all[at + 1..];
                return middle.map_or((&all[..at], &[]), |middle| (&all[..middle], &all[middle + 1..at]));
            }
            "#end" => depth -= 1,
            _ if line.starts_with("#if ") || line.starts_with("#for ") => depth += 1,
            _ => {}
        }
    }
    panic!("a block has no #end");
}
