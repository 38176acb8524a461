//! The values that expressions compute.

mod access;
mod compare;
mod json;
mod recent;
mod render;
mod text;
mod types;

pub(crate) use self::access::{Outcome, keep_unknown};
pub(crate) use self::json::{Path, Reader};
pub(crate) use self::recent::RecentValues;
pub(crate) use self::render::{Style, abbreviate, quote};
pub(crate) use self::text::Text;
pub(crate) use self::types::{List, Measure, Object, Value};
pub(crate) use crate::eval::number::Number;
