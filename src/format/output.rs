//! The formatter's output: the source with some stretches replaced.
//!
//! Text that stays is only passed over, and copied in one piece when the next change comes. A file
//! that is tidy already is never copied at all.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use crate::text;

pub(super) struct Output<'t> {
    source: &'t str,
    written: String,
    /// The source from here to `position` belongs in the output, and is not in `written` yet.
    pending: usize,
    position: usize,
}

impl<'t> Output<'t> {
    pub fn new(source: &'t str) -> Output<'t> {
        Output { source, written: String::new(), pending: 0, position: 0 }
    }

    /// How much of the source has been kept or dropped.
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// Passes on the source up to `end` as it is.
    #[inline]
    pub fn keep(&mut self, end: usize) {
        self.position = end;
    }

    /// Leaves out the source up to `end`.
    #[inline]
    pub fn drop(&mut self, end: usize) {
        if end != self.position {
            self.flush();
            self.pending = end;
            self.position = end;
        }
    }

    #[inline]
    fn push(&mut self, text: &str) {
        self.flush();
        if !self.is_full() {
            self.written.push_str(text);
        }
    }

    /// Whether the output is past the size limit. It will be refused, so it need not grow further.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.written.len() > text::MAX_SIZE
    }

    /// Puts `text` in the place of the source up to `end`.
    #[inline]
    pub fn replace(&mut self, end: usize, text: &str) {
        if &self.source.as_bytes()[self.position..end] == text.as_bytes() {
            self.keep(end);
        } else {
            self.drop(end);
            self.push(text);
        }
    }

    /// Puts line breaks and then spaces in the place of the source up to `end`.
    #[inline]
    pub fn whitespace(&mut self, end: usize, breaks: usize, spaces: usize) {
        let old = &self.source.as_bytes()[self.position..end];
        let is_same = old.len() == breaks + spaces
            && old[..breaks].iter().all(|&byte| byte == b'\n')
            && old[breaks..].iter().all(|&byte| byte == b' ');
        if is_same { self.keep(end) } else { self.new_whitespace(end, breaks, spaces) }
    }

    /// As [`Output::whitespace`], for a caller that knows the source to differ.
    #[inline]
    pub fn new_whitespace(&mut self, end: usize, breaks: usize, spaces: usize) {
        self.drop(end);
        self.flush();
        for _ in 0..breaks {
            self.written.push('\n');
        }
        text::push_spaces(&mut self.written, spaces);
    }

    /// The width on screen of the output's last line.
    pub fn column(&self) -> usize {
        let pending = &self.source[self.pending..self.position];
        if let Some((_, line)) = pending.rsplit_once('\n') {
            return line.width();
        }
        self.written[text::line_start(&self.written, self.written.len())..].width()
            + pending.width()
    }

    pub fn finish(mut self) -> Cow<'t, str> {
        if self.pending == 0 && self.written.is_empty() {
            return Cow::Borrowed(&self.source[..self.position]);
        }
        self.flush();
        Cow::Owned(self.written)
    }

    #[inline]
    fn flush(&mut self) {
        if self.written.capacity() == 0 {
            self.written.reserve(self.source.len() + self.source.len() / 16 + 16);
        }
        self.written.push_str(&self.source[self.pending..self.position]);
        self.pending = self.position;
    }
}
