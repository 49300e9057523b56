//! C's types, with the sizes and layouts that clang gives them. Qualifiers are left out.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_programs::{Sign, Sort};

/// The numbers are indices into [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    Integer(Integer),
    Float(u32),
    /// Only its size is modelled.
    Opaque {
        name: &'static str,
        size: u32,
    },
    Pointer(usize),
    Array(usize),
    Function(usize),
    Record(usize),
}

/// A bit-field has its own width.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Type,
    pub length: Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    /// It is computed where the type is declared.
    Variable,
    Unknown,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_prototype: bool,
}

#[derive(Debug)]
pub struct Layout {
    pub is_union: bool,
    /// Those that an initialiser fills: all but unnamed bit-fields.
    pub members: Vec<Member>,
    /// For each name, the member that has it or is an unnamed struct or union with it inside.
    pub names: FxHashMap<String, usize>,
    pub size: u64,
    pub align: u64,
    /// The same for one struct in several files, and different for others.
    pub identity: usize,
    /// The members of a struct that are `const`, and those that only have such members inside.
    pub const_members: Vec<Member>,
    pub partly_const_members: Vec<Member>,
    /// How many there are at any depth, with an array's elements counted as one.
    pub const_count: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub ty: Type,
    pub offset: u64,
    pub bits: Option<BitField>,
    pub is_named: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct BitField {
    /// Within the first byte.
    pub low: u32,
    pub width: u32,
}

/// A member, and what lies on the way to it.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    /// Its offset counts from the start of the outermost struct.
    pub member: Member,
    pub is_in_union: bool,
    /// Whether it is a last array that stands for as many elements as there is room for.
    pub is_flexible: bool,
    /// The [`Layout::identity`] of the struct that it is a member of.
    pub owner: usize,
}

#[derive(Clone, Default)]
pub struct Types {
    pub pointer_bits: u32,
    pub char_is_signed: bool,
    pointees: Vec<Type>,
    pointers: FxHashMap<Type, Type>,
    arrays: Vec<Array>,
    known_arrays: FxHashMap<Array, Type>,
    signatures: Vec<Rc<Signature>>,
    known_signatures: FxHashMap<Rc<Signature>, Type>,
    /// `None` for one that is not defined.
    pub records: Vec<Option<Rc<Layout>>>,
}

impl Integer {
    pub const BYTE: Integer = Integer {
        bits: 8,
        signed: false,
        rank: Rank::Char,
    };
    pub const INT: Integer = Integer {
        bits: 32,
        signed: true,
        rank: Rank::Int,
    };
}

impl Member {
    pub fn at(ty: Type, offset: u64) -> Member {
        Member {
            ty,
            offset,
            bits: None,
            is_named: true,
        }
    }
}

impl Type {
    pub const INT: Type = Type::Integer(Integer::INT);
    pub const BYTE: Type = Type::Integer(Integer::BYTE);

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Bool | Type::Integer(_))
    }

    pub fn is_character(self) -> bool {
        matches!(self, Type::Integer(it) if it.rank <= Rank::Char)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Type::Pointer(_))
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_integer() || matches!(self, Type::Float(_) | Type::Opaque { .. })
    }

    pub fn is_scalar(self) -> bool {
        self.is_arithmetic() || self.is_pointer()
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

    /// The usual arithmetic conversions. The tree has them all, but for the left side of `+=`.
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
    pub fn integer(&self, rank: Rank, signed: bool) -> Integer {
        let bits = match rank {
            Rank::PlainChar | Rank::Char => 8,
            Rank::Short => 16,
            Rank::Int => 32,
            Rank::Long => self.pointer_bits,
            Rank::LongLong => 64,
            Rank::Int128 => 128,
        };
        Integer { bits, signed, rank }
    }

    /// As wide as `ptrdiff_t` or `size_t`.
    pub fn word(&self, signed: bool) -> Type {
        Type::Integer(self.integer(Rank::Long, signed))
    }

    /// The most bytes that a type may have. Their bits can be counted in 64 bits.
    pub fn max_size(&self) -> u64 {
        (1 << (self.pointer_bits - 1).min(56)) - 1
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

    /// Each array of variable length is a type of its own.
    pub fn array_of(&mut self, element: Type, length: Length) -> Type {
        let array = Array { element, length };
        if let Some(&known) = self.known_arrays.get(&array) {
            return known;
        }
        let ty = Type::Array(self.arrays.len());
        self.arrays.push(array);
        if length != Length::Variable {
            self.known_arrays.insert(array, ty);
        }
        ty
    }

    pub fn as_array(&self, ty: Type) -> Option<Array> {
        match ty {
            Type::Array(index) => Some(self.arrays[index]),
            _ => None,
        }
    }

    /// What an array is made of, however many dimensions it has.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some(array) = self.as_array(ty) {
            ty = array.element;
        }
        ty
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        let entry = self.known_signatures.entry(Rc::new(signature));
        *entry.or_insert_with_key(|signature| {
            self.signatures.push(signature.clone());
            Type::Function(self.signatures.len() - 1)
        })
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
            Type::Pointer(_) => (self.pointer_bits / 8).into(),
            Type::Array(index) => match self.arrays[index] {
                Array {
                    element,
                    length: Length::Fixed(length),
                } => match self.size(element) {
                    Length::Fixed(size) => size.saturating_mul(length),
                    other => return other,
                },
                array => return array.length,
            },
            Type::Record(_) => match self.layout(ty) {
                Some(layout) => layout.size,
                None => return Length::Unknown,
            },
        })
    }

    pub fn fixed_size(&self, ty: Type) -> Option<u64> {
        match self.size(ty) {
            Length::Fixed(size) => Some(size),
            _ => None,
        }
    }

    /// Whether two declarations can mean one object. What pointers point at is not compared.
    pub fn agree(&self, a: Type, b: Type) -> bool {
        match (
            self.as_array(a),
            self.as_array(b),
            self.layout(a),
            self.layout(b),
        ) {
            (Some(left), Some(right), ..) => {
                let is_open = [left.length, right.length].contains(&Length::Unknown);
                (is_open || left.length == right.length) && self.agree(left.element, right.element)
            }
            (.., Some(left), Some(right)) => left.size == right.size,
            _ if matches!((a, b), (Type::Record(_), Type::Record(_))) => true,
            _ => a == b || a.is_pointer() && b.is_pointer(),
        }
    }

    pub fn layout(&self, ty: Type) -> Option<&Layout> {
        match ty {
            Type::Record(index) => self.records[index].as_deref(),
            _ => None,
        }
    }

    pub fn select(&self, mut record: Type, name: &str) -> Option<Selection> {
        let (mut offset, mut is_in_union, mut is_last) = (0, false, true);
        loop {
            let layout = self.layout(record)?;
            let index = *layout.names.get(name)?;
            let member = layout.members[index];
            offset += member.offset;
            is_in_union |= layout.is_union;
            is_last &= layout.is_union || index + 1 == layout.members.len();
            if member.is_named {
                let is_flexible = match self.as_array(member.ty).map(|array| array.length) {
                    Some(Length::Unknown | Length::Fixed(0)) => true,
                    Some(Length::Fixed(1)) => is_last,
                    _ => false,
                };
                return Some(Selection {
                    member: Member { offset, ..member },
                    is_in_union,
                    is_flexible,
                    owner: layout.identity,
                });
            }
            record = member.ty;
        }
    }

    pub fn holds_pointers(&self, ty: Type) -> bool {
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if ty.is_pointer() {
                return true;
            } else if seen.insert(ty) {
                let members = self.layout(ty).into_iter().flat_map(|it| &it.members);
                pending.extend(members.map(|member| member.ty));
                pending.extend(self.as_array(ty).map(|array| array.element));
            }
        }
        false
    }

    /// See [`Layout::const_count`].
    pub fn const_count(&self, ty: Type) -> usize {
        (self.layout(self.innermost(ty))).map_or(0, |layout| layout.const_count)
    }

    /// The sort of a value. That of a struct or union is a pointer to its bytes.
    pub fn sort(&self, ty: Type) -> Sort {
        match ty {
            Type::Void | Type::Bool | Type::Opaque { .. } => Sort::Bool,
            Type::Integer(integer) => Sort::Bits(integer.bits),
            Type::Float(width) => Sort::Float(width),
            _ => Sort::Pointer(self.pointer_bits),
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
                (_, Rank::PlainChar) => "char".to_owned(),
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
