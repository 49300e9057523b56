//! The limits on products, without which a few dozen squarings would take all time and memory.
//!
//! Sums need none, since each adds one bit at most.

use vouch_programs::{Operator, Value};

/// The certifier gives up at longer integers too.
pub const MAX_INTEGER_BITS: u64 = 1 << 16;
/// Z3 takes a second to find that x²⁵⁶ is never 7, and far longer for higher powers.
pub const MAX_FACTORS: u64 = 256;

/// Why a search that met a limit has no verdict.
pub const TOO_LARGE: &str = "products grow beyond the limit of 65536 bits or 256 factors";

/// Whether the product of integers of these lengths is sure to be beyond the limit.
pub fn is_too_long(left_bits: u64, right_bits: u64) -> bool {
    left_bits + right_bits > MAX_INTEGER_BITS + 1
}

/// Whether an operator's result is such a product.
pub fn overflows(operator: Operator, operands: &[&Value]) -> bool {
    match (operator, operands) {
        (Operator::Multiply, [Value::Integer(a), Value::Integer(b)]) => {
            is_too_long(a.bits(), b.bits())
        }
        _ => false,
    }
}
