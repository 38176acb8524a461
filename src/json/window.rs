//! A fixed number of bytes for vector instructions to load, even at the ends of a text.

/// The `N` bytes of `text` from `lead` bytes before `at` on. Beyond its ends they are zeros, which
/// takes a `padded` copy.
#[inline(always)]
pub(crate) fn window<'t, const N: usize>(
    text: &'t [u8],
    at: usize,
    lead: usize,
    padded: &'t mut Option<[u8; N]>,
) -> &'t [u8; N] {
    match text.get(at.wrapping_sub(lead)..).and_then(<[u8]>::first_chunk) {
        Some(window) => window,
        None => {
            let (padded, own) = (padded.insert([0; N]), &text[at.saturating_sub(lead)..]);
            let room = &mut padded[lead.saturating_sub(at)..];
            let len = own.len().min(room.len());
            room[..len].copy_from_slice(&own[..len]);
            padded
        }
    }
}
