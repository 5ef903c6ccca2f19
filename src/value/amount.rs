//! A number that adds up exactly, as a report's sums must.

use std::ops::{AddAssign, Sub};

use super::number::write_decimal;

/// In units of the last of `Amount::DECIMALS` decimals, which leaves twenty digits before the point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(i128);

impl Amount {
    pub const DECIMALS: usize = 18;
    pub const ZERO: Self = Self(0);
    const ONE: i128 = 10i128.pow(Self::DECIMALS as u32);

    pub fn of_count(count: usize) -> Self {
        Self(count as i128 * Self::ONE)
    }

    pub fn as_count(self) -> usize {
        (self.0 / Self::ONE) as usize
    }

    /// From the canonical text of an integer, a decimal or a numeric, with the number of decimals that it has.
    /// Those beyond `DECIMALS` are rounded. `None` if it is too large.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<(Self, usize)> {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        let mut parts = digits.splitn(2, |&byte| byte == b'.');
        let (whole, fraction) = (parts.next()?, parts.next().unwrap_or_default());
        let (kept, rest) = fraction.split_at(fraction.len().min(Self::DECIMALS));
        let part = atoi::atoi::<u64>(kept).unwrap_or(0) * 10u64.pow((Self::DECIMALS - kept.len()) as u32);
        let part = part + u64::from(rest.first().is_some_and(|&digit| digit >= b'5'));
        let units = atoi::atoi::<i128>(whole)?.checked_mul(Self::ONE)?.checked_add(part.into())?;
        Some((Self(if digits.len() < text.len() { -units } else { units }), fraction.len()))
    }

    #[must_use]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    /// For the length of a bar.
    pub fn share_of(self, whole: Self) -> f64 {
        if whole == Self::ZERO { 0.0 } else { self.0 as f64 / whole.0 as f64 }
    }

    /// Every digit that counts, and at least so many decimals.
    pub fn text(self, decimals: usize) -> String {
        let mut bytes = Vec::new();
        write_decimal(self.0, Self::DECIMALS, &mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        let least = text.len() - Self::DECIMALS.saturating_sub(decimals);
        text[..least.max(text.trim_end_matches('0').len())].trim_end_matches('.').to_owned()
    }

    /// The same with commas between the thousands.
    pub fn grouped(self, decimals: usize) -> String {
        let mut text = self.text(decimals);
        let (first_digit, point) = (usize::from(self.0 < 0), text.find('.').unwrap_or(text.len()));
        (first_digit + 1..point).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
        text
    }
}

impl AddAssign for Amount {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(text: &str) -> Amount {
        Amount::parse(text.as_bytes()).unwrap().0
    }

    #[test]
    fn sums_keep_the_digits_that_a_float_would_lose() {
        let mut sum = amount("9007199254740993.1");
        sum += amount("0.2");
        sum += amount("-0.000000000000000001");
        assert_eq!(sum.text(0), "9007199254740993.299999999999999999");
    }

    #[test]
    fn is_written_as_in_a_report() {
        let shown = [("41200", 0), ("-100.5", 2), ("-1234567.891", 2), ("0", 0), ("100000", 1)];
        let shown = shown.map(|(text, decimals)| amount(text).grouped(decimals));
        assert_eq!(shown, ["41,200", "-100.50", "-1,234,567.891", "0", "100,000.0"]);
    }

    #[test]
    fn rounds_the_nineteenth_decimal_and_refuses_too_many_digits() {
        assert_eq!(amount("-0.9999999999999999995").text(0), "-1");
        assert_eq!(Amount::parse(b"1000000000000000000000"), None);
    }
}
