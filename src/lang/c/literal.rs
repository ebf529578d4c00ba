//! The values of numbers, characters and strings, from their spelling. An error is a message without a place.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    /// The type follows C's rules where `long` has 64 bits.
    Integer { value: u64, is_unsigned: bool, is_long: bool },
    /// The value is already rounded to its type. A `half` counts as a `float`, and a `long double` as a `double`.
    Real { value: f64, is_float: bool },
}

pub(super) fn number(text: &str) -> Result<Number, String> {
    let plain: String = text.chars().filter(|&c| c != '\'').map(|c| c.to_ascii_lowercase()).collect();
    let number = match (plain.strip_prefix("0x"), plain.strip_prefix("0b")) {
        (Some(digits), _) if digits.contains(['.', 'p']) => real(digits, 16),
        (Some(digits), _) => integer(digits, 16),
        (_, Some(digits)) => integer(digits, 2),
        _ if plain.contains(['.', 'e']) => real(&plain, 10),
        _ => integer(&plain, if plain.starts_with('0') { 8 } else { 10 }),
    };
    number.map_err(|fault| format!("`{text}` {fault}"))
}

const MALFORMED: &str = "is not a valid number";

fn integer(text: &str, radix: u32) -> Result<Number, &'static str> {
    let (digits, suffix) = text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()));
    if digits.is_empty() || !matches!(suffix, "" | "u" | "l" | "ll" | "ul" | "ull" | "lu" | "llu") {
        return Err(MALFORMED);
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| "does not fit in 64 bits")?;
    let says_unsigned = suffix.contains('u');
    let largest_short = if says_unsigned || radix != 10 { u32::MAX } else { i32::MAX as u32 };
    let is_long = suffix.contains('l') || value > u64::from(largest_short);
    let largest_signed = if is_long { i64::MAX as u64 } else { i32::MAX as u64 };
    Ok(Number::Integer { value, is_unsigned: says_unsigned || value > largest_signed, is_long })
}

fn real(text: &str, radix: u32) -> Result<Number, &'static str> {
    let digits = text.strip_suffix(['f', 'h', 'l']).unwrap_or(text);
    let is_float = text.ends_with(['f', 'h']);
    let value = match (radix, is_float) {
        (16, true) => hexadecimal(digits, f32::MANTISSA_DIGITS, -149).map(|value| f64::from(value as f32)),
        (16, false) => hexadecimal(digits, f64::MANTISSA_DIGITS, -1074),
        (_, true) => digits.parse::<f32>().ok().map(f64::from),
        (_, false) => digits.parse().ok(),
    };
    let value = value.ok_or(MALFORMED)?;
    Ok(Number::Real { value: if text.ends_with('h') { half::f16::from_f64(value).into() } else { value }, is_float })
}

/// Rounds to `precision` bits, and to a multiple of two to the `least_exponent`.
fn hexadecimal(text: &str, precision: u32, least_exponent: i64) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut bits = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if bits >> 100 == 0 {
            bits = bits << 4 | digit;
        } else {
            // Digits this far down only break a tie.
            bits |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let excess = i64::from(128 - bits.leading_zeros()) - i64::from(precision);
    let dropped = excess.max(least_exponent - exponent).clamp(0, 127);
    if dropped > 0 {
        bits = (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    }
    // Two steps, since a subnormal power of two has no exponent field of its own.
    let exponent = (exponent + dropped).clamp(-2000, 2000);
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    Some(bits as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

/// A plain `char` is signed, and several in one literal make an `int`, the first highest.
pub(super) fn character(text: &str) -> Result<i64, String> {
    let (prefix, body) = unquote(text, '\'')?;
    let units = units(body)?;
    match (prefix, &units[..]) {
        ("L" | "u" | "U" | "u8", &[Unit::Code(code)]) => Ok(code.into()),
        ("L" | "u" | "U" | "u8", &[Unit::Character(character)]) => Ok(u32::from(character).into()),
        ("", [_, ..]) => match bytes(&units)?[..] {
            [byte] => Ok((byte as i8).into()),
            ref several => Ok(several.iter().fold(0, |value: i32, &byte| value << 8 | i32::from(byte)).into()),
        },
        _ => Err(format!("{text} must hold one character")),
    }
}

/// The bytes in UTF-8 whatever the prefix, without a final zero.
pub(super) fn string(text: &str) -> Result<Vec<u8>, String> {
    let (prefix, body) = unquote(text, '"')?;
    if !prefix.ends_with('R') {
        return bytes(&units(body)?);
    }
    let inside = body.split_once('(').and_then(|(delimiter, rest)| rest.strip_suffix(delimiter)?.strip_suffix(')'));
    inside.map(Vec::from).ok_or_else(|| "this raw string is malformed".into())
}

fn unquote(text: &str, quote: char) -> Result<(&str, &str), String> {
    let parts = text.split_once(quote).and_then(|(prefix, rest)| Some((prefix, rest.strip_suffix(quote)?)));
    parts.ok_or_else(|| format!("the closing {quote} is missing"))
}

#[derive(Clone, Copy)]
enum Unit {
    Character(char),
    /// An octal or hexadecimal escape, which is not encoded further.
    Code(u32),
}

fn units(mut rest: &str) -> Result<Vec<Unit>, String> {
    let mut units = Vec::new();
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        units.push(if first == '\\' { escape(&mut rest)? } else { Unit::Character(first) });
    }
    Ok(units)
}

/// Reads what follows a backslash.
fn escape(rest: &mut &str) -> Result<Unit, String> {
    let letter = rest.chars().next().ok_or("a backslash ends this literal")?;
    if !letter.is_digit(8) {
        *rest = &rest[letter.len_utf8()..];
    }
    let mut digits = |radix, least, most| {
        let count = rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&rest[..count], radix).ok().filter(|_| count >= least);
        *rest = &rest[count..];
        code
    };
    let unit = match letter {
        '0'..='7' => digits(8, 1, 3).map(Unit::Code),
        'x' => digits(16, 1, usize::MAX).map(Unit::Code),
        'u' => digits(16, 4, 4).and_then(char::from_u32).map(Unit::Character),
        'U' => digits(16, 8, 8).and_then(char::from_u32).map(Unit::Character),
        'a' => Some(Unit::Character('\x07')),
        'b' => Some(Unit::Character('\x08')),
        'e' => Some(Unit::Character('\x1b')),
        'f' => Some(Unit::Character('\x0c')),
        'n' => Some(Unit::Character('\n')),
        'r' => Some(Unit::Character('\r')),
        't' => Some(Unit::Character('\t')),
        'v' => Some(Unit::Character('\x0b')),
        other => Some(Unit::Character(other)),
    };
    unit.ok_or_else(|| format!("the escape `\\{letter}` needs the digits of a valid code"))
}

fn bytes(units: &[Unit]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    for &unit in units {
        match unit {
            Unit::Character(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            Unit::Code(code) => bytes.push(code.try_into().map_err(|_| format!("{code:#x} does not fit in a byte"))?),
        }
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_takes_the_first_type_that_holds_it() {
        let cases = [
            ("0", 0, false, false),
            ("017", 15, false, false),
            ("0b1'01", 5, false, false),
            ("0xeF", 239, false, false),
            ("2147483648", 1 << 31, false, true),
            ("0x80000000", 1 << 31, true, false),
            ("4294967296u", 1 << 32, true, true),
            ("0x8000000000000000", 1 << 63, true, true),
            ("1LL", 1, false, true),
            ("1lU", 1, true, true),
        ];
        for (text, value, is_unsigned, is_long) in cases {
            assert_eq!(number(text), Ok(Number::Integer { value, is_unsigned, is_long }), "{text}");
        }
    }

    #[test]
    fn a_real_is_rounded_once() {
        let above_one = f64::from(1.0 + f32::EPSILON);
        let cases = [
            ("1.", 1.0, false),
            ("09.5e1L", 95.0, false),
            (".1f", f64::from(0.1f32), true),
            ("0.1h", 0.0999755859375, true),
            ("1.00000005960464477539062500001f", above_one, true),
            ("0x1.000001p0f", 1.0, true),
            ("0x1.00000100000000000000000000000001p0f", above_one, true),
            ("0x.8P+2", 2.0, false),
            ("0x1p-1074", f64::from_bits(1), false),
            ("0x1.8p-149f", f64::from(f32::from_bits(2)), true),
            ("0x1.fffffffffffffp1023", f64::MAX, false),
            ("0x1p128f", f64::INFINITY, true),
            ("0x1p-99999", 0.0, false),
        ];
        for (text, value, is_float) in cases {
            assert_eq!(number(text), Ok(Number::Real { value, is_float }), "{text}");
        }
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["08", "0x", "0b2", "1f", "1uu", "1e", "1.2.3", "0x1.8", "0x.p1", "1.0u", "18446744073709551616"] {
            assert!(number(text).is_err(), "{text}");
        }
    }

    #[test]
    fn characters_and_strings_follow_their_escapes() {
        let characters =
            [("'a'", 97), (r"'\''", 39), (r"'\0'", 0), (r"'\xff'", -1), (r"L'\xff'", 255), ("'ab'", 0x6162)];
        for (text, value) in characters {
            assert_eq!(character(text), Ok(value), "{text}");
        }
        let strings = [(r#""a\n\1011""#, "a\nA1"), (r#"u8"\u00e9""#, "é"), (r#"R"x(\n)")x""#, r#"\n)""#)];
        for (text, value) in strings {
            assert_eq!(string(text), Ok(value.into()), "{text}");
        }
        for text in ["''", r"'\x'", r"'\400'", r"'\u12'", "L'ab'", "'a"] {
            assert!(character(text).is_err(), "{text}");
        }
    }
}
