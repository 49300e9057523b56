//! C's types, laid out as the System V ABIs for i386 and x86-64 say. Qualifiers are left out.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_programs::{Sign, Sort, TermId};

use super::DataModel;
use super::layout::Layout;

/// The numbers are indices into [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    Integer(Integer),
    Float(u32),
    /// Only its layout is modelled.
    Opaque {
        name: &'static str,
        size: u8,
        align: u8,
    },
    Pointer(usize),
    Array(usize),
    Function(usize),
    Record(usize),
}

/// A bit-field's value has its own width, as in gcc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub bits: u32,
    pub signed: bool,
    pub rank: Rank,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    PlainChar,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub element: Type,
    pub length: Length,
    /// In bytes.
    pub size: Length,
    pub align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u64),
    /// A `size_t` that stays as it is while the type is in scope.
    Variable(TermId),
    Unknown,
}

#[derive(Debug)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_prototype: bool,
    pub is_variadic: bool,
}

#[derive(Debug)]
pub struct Record {
    pub is_union: bool,
    /// `None` until it is defined.
    pub layout: Option<Layout>,
}

pub struct Types {
    pub model: DataModel,
    pointees: Vec<Type>,
    pointers: FxHashMap<Type, Type>,
    pub arrays: Vec<Array>,
    pub signatures: Vec<Rc<Signature>>,
    pub records: Vec<Record>,
}

impl Integer {
    pub const CHAR: Integer = Integer {
        bits: 8,
        signed: true,
        rank: Rank::PlainChar,
    };
    pub const INT: Integer = Integer {
        bits: 32,
        signed: true,
        rank: Rank::Int,
    };

    pub fn holds(self, value: i128) -> bool {
        match self.signed {
            true => matches!(value >> (self.bits - 1), 0 | -1),
            false => value >= 0 && value.unbounded_shr(self.bits) == 0,
        }
    }
}

impl Type {
    pub const INT: Type = Type::Integer(Integer::INT);

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Bool | Type::Integer(_))
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_integer() || matches!(self, Type::Float(_) | Type::Opaque { .. })
    }

    pub fn is_scalar(self) -> bool {
        self.is_arithmetic() || matches!(self, Type::Pointer(_))
    }

    pub fn is_signed(self) -> bool {
        matches!(
            self,
            Type::Integer(Integer { signed: true, .. }) | Type::Float(_)
        )
    }

    pub fn sign(self) -> Sign {
        if self.is_signed() {
            Sign::Signed
        } else {
            Sign::Unsigned
        }
    }

    /// The integer promotions.
    pub fn promoted(self) -> Type {
        match self {
            Type::Bool | Type::Integer(Integer { bits: ..32, .. }) => Type::INT,
            _ => self,
        }
    }

    /// The usual arithmetic conversions.
    pub fn common(self, other: Type) -> Type {
        match (self.promoted(), other.promoted()) {
            (opaque @ Type::Opaque { .. }, _) | (_, opaque @ Type::Opaque { .. }) => opaque,
            (Type::Float(a), Type::Float(b)) => Type::Float(a.max(b)),
            (Type::Integer(a), Type::Integer(b)) if a.bits == b.bits => Type::Integer(Integer {
                bits: a.bits,
                signed: a.signed && b.signed,
                rank: a.rank.max(b.rank),
            }),
            (Type::Integer(a), Type::Integer(b)) => {
                Type::Integer(if a.bits > b.bits { a } else { b })
            }
            (float @ Type::Float(_), _) | (_, float) => float,
        }
    }
}

impl Types {
    pub fn new(model: DataModel) -> Types {
        Types {
            model,
            pointees: Vec::new(),
            pointers: FxHashMap::default(),
            arrays: Vec::new(),
            signatures: Vec::new(),
            records: Vec::new(),
        }
    }

    pub fn integer(&self, rank: Rank, signed: bool) -> Integer {
        let bits = match rank {
            Rank::PlainChar | Rank::Char => 8,
            Rank::Short => 16,
            Rank::Int => 32,
            Rank::Long => self.model.pointer_bits(),
            Rank::LongLong => 64,
            Rank::Int128 => 128,
        };
        Integer { bits, signed, rank }
    }

    /// `ptrdiff_t` or `size_t`.
    pub fn word(&self, signed: bool) -> Integer {
        match self.model {
            DataModel::Ilp32 => self.integer(Rank::Int, signed),
            DataModel::Lp64 => self.integer(Rank::Long, signed),
        }
    }

    /// What gcc gives a decimal constant that `long long` cannot hold.
    pub fn widest(&self) -> Integer {
        match self.model {
            DataModel::Ilp32 => self.integer(Rank::LongLong, true),
            DataModel::Lp64 => self.integer(Rank::Int128, true),
        }
    }

    pub fn long_double(&self) -> Type {
        let (size, align) = match self.model {
            DataModel::Ilp32 => (12, 4),
            DataModel::Lp64 => (16, 16),
        };
        let name = "long double";
        Type::Opaque { name, size, align }
    }

    /// The most bytes that a type may have. Their bits can be counted in 64 bits.
    pub fn max_size(&self) -> u64 {
        (1 << (self.model.pointer_bits() - 1).min(56)) - 1
    }

    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        *self.pointers.entry(pointee).or_insert_with(|| {
            self.pointees.push(pointee);
            Type::Pointer(self.pointees.len() - 1)
        })
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::Pointer(index) => Some(self.pointees[index]),
            _ => None,
        }
    }

    pub fn as_array(&self, ty: Type) -> Option<Array> {
        match ty {
            Type::Array(index) => Some(self.arrays[index]),
            _ => None,
        }
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        self.signatures.push(Rc::new(signature));
        Type::Function(self.signatures.len() - 1)
    }

    pub fn signature(&self, ty: Type) -> Option<Rc<Signature>> {
        match ty {
            Type::Function(index) => Some(self.signatures[index].clone()),
            _ => None,
        }
    }

    /// What an array or a function becomes when it is passed.
    pub fn decayed(&mut self, ty: Type) -> Type {
        match ty {
            Type::Array(index) => self.pointer_to(self.arrays[index].element),
            Type::Function(_) => self.pointer_to(ty),
            _ => ty,
        }
    }

    pub fn size(&self, ty: Type) -> Length {
        Length::Fixed(match ty {
            Type::Void | Type::Function(_) => return Length::Unknown,
            Type::Bool => 1,
            Type::Integer(Integer { bits, .. }) | Type::Float(bits) => {
                bits.div_ceil(8).next_power_of_two().into()
            }
            Type::Opaque { size, .. } => size.into(),
            Type::Pointer(_) => (self.model.pointer_bits() / 8).into(),
            Type::Array(index) => return self.arrays[index].size,
            Type::Record(index) => match &self.records[index].layout {
                Some(layout) => layout.size,
                None => return Length::Unknown,
            },
        })
    }

    /// Whether two declarations can mean one object. What pointers point at is not compared.
    pub fn agree(&self, mut a: Type, mut b: Type) -> bool {
        while let (Some(left), Some(right)) = (self.as_array(a), self.as_array(b)) {
            if left.length != right.length
                && ![left.length, right.length].contains(&Length::Unknown)
            {
                return false;
            }
            (a, b) = (left.element, right.element);
        }
        a == b || matches!((a, b), (Type::Pointer(_), Type::Pointer(_)))
    }

    /// As a member of a struct.
    pub fn align(&self, ty: Type) -> u64 {
        match (ty, self.size(ty)) {
            (Type::Opaque { align, .. }, _) => align.into(),
            (Type::Array(index), _) => self.arrays[index].align,
            (Type::Record(index), _) => self.records[index].layout.as_ref().map_or(1, |l| l.align),
            (_, Length::Fixed(8)) if self.model == DataModel::Ilp32 => 4,
            (_, Length::Fixed(size)) => size,
            _ => 1,
        }
    }

    /// The sort of a value. That of a struct or union is a pointer to its bytes.
    pub fn sort(&self, ty: Type) -> Sort {
        match ty {
            Type::Void | Type::Bool | Type::Opaque { .. } => Sort::Bool,
            Type::Integer(integer) => Sort::Bits(integer.bits),
            Type::Float(width) => Sort::Float(width),
            _ => Sort::Pointer(self.model.pointer_bits()),
        }
    }

    /// How C writes a scalar type, with all pointers as one.
    pub fn spelling(&self, ty: Type) -> String {
        let names = [
            "char",
            "char",
            "short",
            "int",
            "long",
            "long long",
            "__int128",
        ];
        match ty {
            Type::Integer(Integer { signed, rank, .. }) => match (signed, rank) {
                (false, _) => format!("unsigned {}", names[rank as usize]),
                (true, Rank::Char) => "signed char".to_owned(),
                (true, _) => names[rank as usize].to_owned(),
            },
            Type::Void => "void".to_owned(),
            Type::Bool => "_Bool".to_owned(),
            Type::Float(32) => "float".to_owned(),
            Type::Float(_) => "double".to_owned(),
            Type::Opaque { name, .. } => name.to_owned(),
            Type::Pointer(_) => "void *".to_owned(),
            Type::Array(_) => "an array".to_owned(),
            Type::Function(_) => "a function".to_owned(),
            Type::Record(_) => "a struct or union".to_owned(),
        }
    }
}
