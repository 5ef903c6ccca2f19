//! The types that a column can have.

use std::fmt;

/// Of a canonical timestamp.
pub(super) const TIMESTAMP_LENGTH: usize = 26;
const TIME_LENGTH: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// With the greatest length in characters, if there is one.
    Text(Option<u32>),
    Integer,
    Decimal {
        precision: u8,
        scale: u8,
    },
    /// A decimal with as many digits as it is given.
    Numeric,
    Float,
    Boolean,
    Date,
    Time,
    /// In UTC, if it has a zone.
    Timestamp,
    Uuid,
    Json,
    Binary,
    /// An array, an enum or the like, which is carried whole and compared as text.
    Other,
}

impl ValueType {
    pub const TEXT: Self = Self::Text(None);

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    /// Whether every engine can print its values alike.
    pub fn is_hashable(self) -> bool {
        !matches!(self, Self::Float | Self::Numeric | Self::Time | Self::Json | Self::Binary | Self::Other)
    }

    /// Whether some engine cannot compare or group its values as they are.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Json | Self::Other)
    }

    /// Whether every value of `other` is one of this type too.
    pub fn holds(self, other: Self) -> bool {
        match (self, other) {
            (Self::Text(most), Self::Text(needed)) => needed.unwrap_or(u32::MAX) <= most.unwrap_or(u32::MAX),
            (Self::Decimal { precision, scale }, Self::Decimal { precision: digits, scale: decimals }) => {
                decimals <= scale && digits - decimals <= precision - scale
            }
            (Self::Decimal { precision, scale }, Self::Integer) => precision - scale >= 19,
            (Self::Numeric, Self::Integer | Self::Decimal { .. }) | (Self::Timestamp, Self::Date) => true,
            _ => self == other,
        }
    }

    /// Canonical text as people write it: a timestamp drops a fraction of zero.
    pub fn display(self, canonical: &str) -> &str {
        &canonical[..self.display_bytes(canonical.as_bytes()).len()]
    }

    #[inline]
    pub fn display_bytes(self, canonical: &[u8]) -> &[u8] {
        match self {
            Self::Timestamp | Self::Time if matches!(canonical.len(), TIMESTAMP_LENGTH | TIME_LENGTH) => {
                let shorter = canonical.strip_suffix(b".000000").or_else(|| canonical.strip_suffix(b"000"));
                shorter.unwrap_or(canonical)
            }
            _ => canonical,
        }
    }

    /// Orders two canonical texts by value.
    pub fn order(self, a: &[u8], b: &[u8]) -> std::cmp::Ordering {
        let whole = |text: &[u8]| text.iter().position(|&byte| byte == b'.').unwrap_or(text.len());
        let float = |text| str::from_utf8(text).ok().and_then(|text| text.parse::<f64>().ok());
        match self {
            Self::Integer | Self::Decimal { .. } | Self::Numeric => {
                match (a.strip_prefix(b"-"), b.strip_prefix(b"-")) {
                    (None, None) => (whole(a), a).cmp(&(whole(b), b)),
                    (Some(a), Some(b)) => (whole(b), b).cmp(&(whole(a), a)),
                    (a, b) => b.is_some().cmp(&a.is_some()),
                }
            }
            Self::Float => float(a).unwrap_or(f64::NAN).total_cmp(&float(b).unwrap_or(f64::NAN)),
            _ => a.cmp(b),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(None) => f.write_str("text"),
            Self::Text(Some(length)) => write!(f, "text({length})"),
            Self::Integer => f.write_str("integer"),
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Self::Float => f.write_str("float"),
            Self::Boolean => f.write_str("boolean"),
            Self::Date => f.write_str("date"),
            Self::Timestamp => f.write_str("timestamp"),
            Self::Numeric => f.write_str("numeric"),
            Self::Time => f.write_str("time"),
            Self::Uuid => f.write_str("uuid"),
            Self::Json => f.write_str("json"),
            Self::Binary => f.write_str("binary"),
            Self::Other => f.write_str("other"),
        }
    }
}
