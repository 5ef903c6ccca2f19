//! Types, and the one spelling that each value has inside the program.
//!
//! Two values of a type are equal exactly when their canonical texts are:
//!
//! | Type | Canonical text |
//! |---|---|
//! | text | Unchanged |
//! | integer | `-12` |
//! | decimal(p,s) | `0.50`: exactly s decimals, and no negative zero |
//! | numeric | `0.5`: no exponent, and no zero that does not count |
//! | float | The shortest text that reads back as the same number |
//! | boolean | `true`, `false` |
//! | date | `2026-03-01` |
//! | time | `02:00:00.000000` |
//! | timestamp | `2026-03-01 02:00:00.000000` |
//! | uuid | Lower case, with its hyphens |
//! | json | `{"a":1,"b":[2]}`: sorted keys, no white space, numbers as `numeric` |
//! | binary | `0x1f8b` |
//! | any other | Unchanged |

mod amount;
mod bytes;
mod capacity;
mod case;
mod date_format;
mod json;
mod moment;
mod number;
mod parser;
mod quick;
mod reading;
mod rounding;
mod value_type;

pub use amount::Amount;
pub use bytes::{binary_bytes, write_binary};
pub use capacity::Capacity;
pub use case::{DOTTED_I, FINAL_SIGMA, is_same_but_for_case, lower_case, without_case};
pub use date_format::DateFormat;
pub use moment::{Moment, moment_in_words, timestamp_text, write_date, write_time, write_timestamp};
pub use number::{float_text, write_decimal};
pub use parser::{Parser, canonical, canonical_under, parse_moment, trim_spaces};
pub use quick::{WINDOW, Window};
pub use reading::{Convention, Misfit, Reading};
pub use rounding::Rounding;
pub use value_type::ValueType;
