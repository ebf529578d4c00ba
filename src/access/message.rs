//! What a kernel can tell the host. The shader passes only a message's number and the values of its arguments.

/// One call of `printf`, assertion or checked access in a kernel's source. A `place` is a file and a line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Message {
    Print { format: Vec<u8>, arguments: Vec<Printed> },
    Failure { text: String, place: String },
    OutOfRange { memory: String, writes: bool, place: String },
}

/// An argument of `printf`. Each component of a vector is an argument of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Printed {
    /// One word.
    Int,
    /// Two words, the low one first.
    Long,
    /// Two words, the low one first.
    Double,
    /// One word.
    Float,
    /// A string literal, which takes no word.
    Text(Vec<u8>),
}
