//! Writes a document in parts: measures them all, then fills them in side by side.

use super::Error;
use crate::json::{Length, Sink};
use crate::source::Buffer;
use crate::tuning::Tuning;

/// A document that can be written part by part.
pub(super) trait Assemble: Sync {
    type Part: Send + Sync;

    fn parts(&self) -> Vec<Self::Part>;

    fn write(&self, part: &Self::Part, out: &mut impl Sink) -> Result<(), Error>;

    /// The document, unless it would pass `limit`, which is known before any of it is built.
    /// `size` is about how much text it is made from.
    fn assemble(&self, size: usize, limit: usize, tuning: &Tuning) -> Result<Buffer, Error> {
        let parts = self.parts();
        let lengths = tuning.run(size, &parts, |part| {
            let mut length = Length::default();
            self.write(part, &mut length).map(|()| length.0)
        });
        let lengths = lengths.into_iter().collect::<Result<Vec<_>, _>>()?;
        let total = lengths.iter().sum();
        if total > limit {
            return Err(Error::InputTooLarge { limit });
        }

        let mut document = Buffer::zeroed(total).map_err(Error::OutOfMemory)?;
        let mut rest = &mut document[..];
        let rooms = lengths.into_iter().map_while(|length| rest.split_off_mut(..length));
        let written = tuning
            .run(total, parts.iter().zip(rooms), |(part, mut room)| self.write(part, &mut room));
        written.into_iter().collect::<Result<(), _>>()?;
        Ok(document)
    }
}
