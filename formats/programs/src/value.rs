//! Sorts and values.

use num_bigint::BigInt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    /// Unbounded.
    Integer,
    /// 1 to 128 of them.
    Bits(u32),
    /// IEEE 754, of 32 or 64 bits.
    Float(u32),
    /// With an offset of 32 or 64 bits.
    Pointer(u32),
}

impl Sort {
    pub fn is_valid(self) -> bool {
        match self {
            Sort::Bool | Sort::Integer => true,
            Sort::Bits(width) => (1..=128).contains(&width),
            Sort::Float(width) | Sort::Pointer(width) => matches!(width, 32 | 64),
        }
    }

    /// The cells that a value takes, if it can be stored.
    pub fn bytes(self) -> Option<u32> {
        match self {
            Sort::Bool | Sort::Integer => None,
            Sort::Bits(width) | Sort::Float(width) | Sort::Pointer(width) => {
                (width % 8 == 0).then_some(width / 8)
            }
        }
    }
}

/// Bits above a value's width are 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Bool(bool),
    Integer(BigInt),
    Bits {
        width: u32,
        bits: u128,
    },
    Float {
        width: u32,
        bits: u64,
    },
    Pointer {
        width: u32,
        object: u32,
        offset: u64,
    },
}

impl Value {
    /// The low `width` bits.
    pub fn bits(width: u32, bits: u128) -> Value {
        let bits = bits & u128::MAX >> (128 - width);
        Value::Bits { width, bits }
    }

    /// The nearest float of this width.
    pub fn float(width: u32, number: f64) -> Value {
        let bits = match width {
            32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        };
        Value::Float { width, bits }
    }

    pub fn pointer(width: u32, object: u32, offset: u64) -> Value {
        let offset = offset & u64::MAX >> (64 - width);
        Value::Pointer {
            width,
            object,
            offset,
        }
    }

    /// False, 0 or the null pointer.
    pub fn zero(sort: Sort) -> Value {
        match sort {
            Sort::Bool => Value::Bool(false),
            Sort::Integer => Value::Integer(BigInt::ZERO),
            Sort::Bits(width) => Value::bits(width, 0),
            Sort::Float(width) => Value::float(width, 0.0),
            Sort::Pointer(width) => Value::pointer(width, 0, 0),
        }
    }

    pub fn sort(&self) -> Sort {
        match *self {
            Value::Bool(_) => Sort::Bool,
            Value::Integer(_) => Sort::Integer,
            Value::Bits { width, .. } => Sort::Bits(width),
            Value::Float { width, .. } => Sort::Float(width),
            Value::Pointer { width, .. } => Sort::Pointer(width),
        }
    }

    /// Bits read as two's complement.
    pub fn as_signed(&self) -> Option<i128> {
        match *self {
            Value::Bits { width, bits } => Some((bits << (128 - width)) as i128 >> (128 - width)),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Value::Float { width: 32, bits } => Some(f32::from_bits(bits as u32).into()),
            Value::Float { bits, .. } => Some(f64::from_bits(bits)),
            _ => None,
        }
    }
}
