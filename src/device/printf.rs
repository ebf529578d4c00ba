//! Formats values as C's `printf` does, with OpenCL's vector conversions.
//!
//! Where C leaves the result open, as for an argument of the wrong type, this prints something harmless.

use std::iter::repeat_n;

/// Widths and precisions end here, so that a stray `*` cannot exhaust memory.
const WIDEST: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Int(i32),
    Long(i64),
    Real(f64),
    Text(&'a [u8]),
}

impl Value<'_> {
    fn integer(self) -> i64 {
        match self {
            Self::Int(value) => value.into(),
            Self::Long(value) => value,
            Self::Real(value) => value as i64,
            Self::Text(_) => 0,
        }
    }
}

/// Appends `format` with its conversions replaced. One that is unknown, or has no argument, stays as it is written.
pub(super) fn write(out: &mut Vec<u8>, mut format: &[u8], values: &[Value<'_>]) {
    let mut values = values.iter().copied();
    while let Some((&byte, after)) = format.split_first() {
        let mut rest = after;
        if byte != b'%' || eat(&mut rest, b"%") {
            out.push(byte);
        } else if Conversion::parse(&mut rest, &mut values).and_then(|it| it.write_all(out, &mut values)).is_none() {
            out.extend(&format[..format.len() - rest.len()]);
        }
        format = rest;
    }
}

struct Conversion<'a> {
    flags: &'a [u8],
    /// Negative for a value on the left of its field.
    width: i64,
    precision: Option<usize>,
    components: usize,
    /// The size of an integer.
    bits: u32,
    letter: u8,
}

impl<'a> Conversion<'a> {
    /// Reads what follows a `%`.
    fn parse<'v>(text: &mut &'a [u8], values: &mut impl Iterator<Item = Value<'v>>) -> Option<Self> {
        let mut number = |text: &mut &[u8]| match eat(text, b"*") {
            true => values.next().map(Value::integer),
            false => Some(digits(text)),
        };
        let flags = take_while(text, |byte| b"-+ #0".contains(byte));
        let width = number(text)?.clamp(-(WIDEST as i64), WIDEST as i64);
        let precision = if eat(text, b".") { usize::try_from(number(text)?).ok() } else { None };
        let components = if eat(text, b"v") { digits(text) as usize } else { 1 };
        let bits = match take_while(text, |byte| b"hljztL".contains(byte)) {
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            _ => 64,
        };
        let letter = *text.split_off_first().filter(|letter| b"diuoxXpcsfFeEgGaA".contains(letter))?;
        let width = if flags.contains(&b'-') { -width.abs() } else { width };
        Some(Self { flags, width, precision: precision.map(|digits| digits.min(WIDEST)), components, bits, letter })
    }

    fn write_all<'v>(&self, out: &mut Vec<u8>, values: &mut impl Iterator<Item = Value<'v>>) -> Option<()> {
        for component in 0..self.components {
            let value = values.next()?;
            out.extend((component > 0).then_some(b','));
            match (self.letter, value) {
                (b's', Value::Text(text)) => {
                    self.pad(out, "", &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], false);
                }
                (b's', _) => self.pad(out, "", b"(null)", false),
                (b'c', _) => self.pad(out, "", &[value.integer() as u8], false),
                (b'p', _) if value.integer() == 0 => self.pad(out, "", b"(nil)", false),
                (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'p', _) => self.write_integer(out, value),
                (_, Value::Real(real)) => self.write_real(out, real),
                _ => self.write_real(out, value.integer() as f64),
            }
        }
        Some(())
    }

    fn write_integer(&self, out: &mut Vec<u8>, value: Value<'_>) {
        let bits = if self.letter == b'p' { 64 } else { self.bits };
        let unused = 64 - if matches!(value, Value::Int(_)) { bits.min(32) } else { bits };
        let raised = value.integer() << unused;
        let (signed, unsigned) = (raised >> unused, raised.cast_unsigned() >> unused);
        let (prefix, mut digits) = match self.letter {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'p' => ("0x", format!("{unsigned:x}")),
            _ => (if self.has(b'#') && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
        };
        if let Some(precision) = self.precision {
            digits = format!("{:0>precision$}", digits.trim_start_matches('0'));
        }
        if self.letter == b'o' && self.has(b'#') && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.write_number(out, prefix, &digits, self.precision.is_none());
    }

    fn write_real(&self, out: &mut Vec<u8>, real: f64) {
        let (mut prefix, size) = (self.sign(real.is_sign_negative()).to_owned(), real.abs());
        if !real.is_finite() {
            return self.write_number(out, &prefix, if real.is_nan() { "nan" } else { "inf" }, false);
        }
        let (letter, precision) = (self.letter.to_ascii_lowercase(), self.precision.unwrap_or(6));
        let fixed = |decimals: usize| (format!("{size:.decimals$}"), String::new());
        let with_exponent = |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let (mut digits, suffix) = match letter {
            b'f' => fixed(precision),
            b'e' => with_exponent(scientific(size, precision)),
            b'g' => {
                let decimals = precision.saturating_sub(1);
                match scientific(size, decimals) {
                    (_, exponent @ -4..) if exponent <= decimals as i32 => fixed((decimals as i32 - exponent) as usize),
                    other => with_exponent(other),
                }
            }
            _ => {
                prefix += "0x";
                hexadecimal(size, self.precision)
            }
        };
        if !digits.contains('.') {
            digits.push('.');
        }
        if letter == b'g' && !self.has(b'#') {
            digits.truncate(digits.trim_end_matches('0').len());
        }
        let digits = if self.has(b'#') { &digits } else { digits.trim_end_matches('.') };
        self.write_number(out, &prefix, &format!("{digits}{suffix}"), true);
    }

    fn write_number(&self, out: &mut Vec<u8>, prefix: &str, digits: &str, takes_zeros: bool) {
        let start = out.len();
        self.pad(out, prefix, digits.as_bytes(), takes_zeros && self.has(b'0'));
        if self.letter.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
    }

    fn pad(&self, out: &mut Vec<u8>, prefix: &str, body: &[u8], with_zeros: bool) {
        let room = (self.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.width < 0, with_zeros) {
            (true, _) => (0, 0, room),
            (false, true) => (0, room, 0),
            (false, false) => (room, 0, 0),
        };
        out.extend(repeat_n(b' ', before).chain(prefix.bytes()).chain(repeat_n(b'0', zeros)));
        out.extend(body.iter().copied().chain(repeat_n(b' ', after)));
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match (is_negative, self.has(b'+'), self.has(b' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }
}

/// The digits and the power of ten.
fn scientific(size: f64, decimals: usize) -> (String, i32) {
    let text = format!("{size:.decimals$e}");
    let (digits, exponent) = text.split_once('e').expect("a finite number is written with an exponent");
    (digits.to_owned(), exponent.parse().expect("an exponent is a small integer"))
}

/// The digits and the suffix of `%a`. Without a precision there are as many digits as the value needs.
fn hexadecimal(size: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (biased, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() & ((1 << 52) - 1));
    let exponent = if size == 0.0 { 0 } else { biased.max(1) - 1023 };
    let precision = precision.unwrap_or(DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4));
    let kept = precision.min(DIGITS);
    let significand = (u64::from(biased != 0) << 52 | fraction) as f64;
    let rounded = (significand / (1_u64 << (4 * (DIGITS - kept))) as f64).round_ties_even() as u64;
    let digits = format!("{rounded:0width$x}", width = kept + 1);
    (format!("{}.{:0<precision$}", &digits[..1], &digits[1..]), format!("p{exponent:+}"))
}

fn eat(text: &mut &[u8], prefix: &[u8]) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn take_while<'a>(text: &mut &'a [u8], belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| belongs(byte)).count());
    *text = rest;
    taken
}

fn digits(text: &mut &[u8]) -> i64 {
    let digits = take_while(text, u8::is_ascii_digit);
    digits.iter().fold(0, |number, digit| (number * 10 + i64::from(digit - b'0')).min(WIDEST as i64))
}

#[cfg(test)]
mod tests {
    use super::Value::{Int, Long, Real, Text};
    use super::*;

    fn printed(format: &str, values: &[Value<'_>]) -> String {
        let mut out = Vec::new();
        write(&mut out, format.as_bytes(), values);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn conversions_print_what_glibc_prints() {
        let cases = [
            ("%d|%5d|%-5d|%05d|%.3i|%u", Int(-7), "-7|   -7|-7   |-0007|-007|4294967289"),
            ("%+d|% d|%#x|%#06X|%#o|%c|%08.3d", Int(74), "+74| 74|0x4a|0X004A|0112|J|     074"),
            ("%.0d|%#x|%#.0o|%p", Int(0), "|0|0|(nil)"),
            ("%hhd|%hhu|%hd", Int(0x1_80ff), "-1|255|-32513"),
            ("%lld|%zu|%p", Long(i64::MIN), "-9223372036854775808|9223372036854775808|0x8000000000000000"),
            ("%f|%.0f|%#.0f|%+08.2f|%E|%g|%#g", Real(2.5), "2.500000|2|2.|+0002.50|2.500000E+00|2.5|2.50000"),
            ("%g|%.2g|%.0e", Real(100_000.0), "100000|1e+05|1e+05"),
            ("%g|%.7g", Real(999_999.5), "1e+06|999999.5"),
            ("%g|%.1G", Real(0.000_099_99), "9.999e-05|0.0001"),
            ("%g|%e|%a", Real(-0.0), "-0|-0.000000e+00|-0x0p+0"),
            ("%a|%.1A|%.0a|%012a", Real(0.108_886_718_75), "0x1.bep-4|0X1.CP-4|0x2p-4|0x0001.bep-4"),
            ("%05f|%F", Real(f64::NEG_INFINITY), " -inf|-INF"),
            ("%s|%6.2s|%-4s|100%%", Text(b"abc"), "abc|    ab|abc |100%"),
        ];
        for (format, value, expected) in cases {
            assert_eq!(printed(format, &[value; 8]), expected, "{format}");
        }
    }

    #[test]
    fn stars_and_vectors_take_several_arguments() {
        assert_eq!(printed("%*.*f|", &[Int(-6), Int(1), Real(0.25)]), "0.2   |");
        assert_eq!(printed("%.1v2hlf %#v2hhx", &[Real(1.0), Real(2.0), Int(-1), Int(3)]), "1.0,2.0 0xff,0x3");
    }

    #[test]
    fn a_wrong_format_is_harmless() {
        assert_eq!(printed("%y %d %d %", &[Int(1)]), "%y 1 %d %");
        assert_eq!(printed("%*d", &[Long(i64::MIN), Int(1)]).len(), WIDEST);
    }
}
