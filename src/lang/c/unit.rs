//! A translation unit: its tokens and its outline.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::preprocess::{BuiltIns, Preprocessed, preprocess};
use super::syntax::{Outline, member_templates};
use super::tokens::{At, Cursor, Tokens};
use super::{Language, Source};
use crate::lang::ir::Site;
use crate::lang::{Diagnostic, Mark};

/// The limits on nesting are far above real code, and so is the stack that they need. Its pages are touched on demand.
const STACK_BYTES: usize = 256 << 20;

pub(crate) struct Unit {
    pub(super) preprocessed: Preprocessed,
    pub(super) outline: Outline,
    language: Language,
    has_float_literals: bool,
    member_templates: OnceLock<FxHashSet<Arc<str>>>,
}

/// Runs `work` where deep recursion cannot overflow the caller's stack.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> crate::Result<T> + Send) -> crate::Result<T> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("texfetch-compile".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, work).map_err(|cause| crate::Error::HostOutOfMemory {
            what: format!("the compiler's thread, with {} MiB of stack: {cause}", STACK_BYTES >> 20),
        })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Unit {
    pub fn new(source: &Source) -> crate::Result<Self> {
        let preprocessed = preprocess(source)?;
        let built_ins = BuiltIns::of(source.language);
        let own = Cursor { at: built_ins.tokens.all().end, ..preprocessed.tokens.all() };
        let outline = built_ins.outline.clone().with(own, None, source.language == Language::OpenCl);
        Ok(Self {
            preprocessed,
            outline,
            language: source.language,
            has_float_literals: source.float_literals,
            member_templates: OnceLock::new(),
        })
    }

    pub fn is_opencl(&self) -> bool {
        self.language == Language::OpenCl
    }

    pub fn missing_includes(&self) -> &[String] {
        &self.preprocessed.missing_includes
    }

    pub fn undefined_macros(&self) -> &[String] {
        &self.preprocessed.undefined_macros
    }

    /// Valid code that texfetch cannot run.
    pub fn unsupported(&self, site: Site, feature: impl std::fmt::Display) -> Diagnostic {
        At { tokens: self.tokens(), index: site.0 }.unsupported(feature)
    }

    /// `file:line`
    pub fn line_of(&self, site: Site) -> String {
        let (file, line) = self.tokens().places.line(self.tokens().list[site.0 as usize].place);
        format!("{file}:{line}")
    }

    pub(super) fn tokens(&self) -> &Tokens {
        &self.preprocessed.tokens
    }

    pub(super) fn has_float_literals(&self) -> bool {
        self.has_float_literals
    }

    pub(super) fn api_prefix(&self) -> &'static str {
        if self.language == Language::Hip { "hip" } else { "cuda" }
    }

    pub(super) fn member_templates(&self) -> &FxHashSet<Arc<str>> {
        self.member_templates.get_or_init(|| member_templates(self.tokens().all()))
    }

    /// What `#pragma pack` holds at a token, or 0.
    pub(super) fn packing_at(&self, token: u32) -> u32 {
        self.preprocessed.pack.iter().rfind(|&&(from, _)| from <= token).map_or(0, |&(_, packing)| packing)
    }

    pub(super) fn is_built_in(&self, mark: &Mark) -> bool {
        self.tokens().places.is_built_in_file(&mark.source)
    }

    /// A name may be unknown because of them.
    pub(super) fn with_missing_includes(&self, error: Diagnostic) -> Diagnostic {
        error
            .with_list("includes were not found", self.missing_includes())
            .with_list("macros were tested but not defined", self.undefined_macros())
    }
}
