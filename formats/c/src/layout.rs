//! Where the members of a struct or union lie.

use rustc_hash::FxHashMap;

use super::types::{Integer, Length, Rank, Type, Types};

#[derive(Debug)]
pub struct Layout {
    /// Those that an initialiser fills: all but unnamed bit-fields.
    pub members: Vec<Member>,
    /// For each name, the member that has it or is an unnamed struct or union with it inside.
    pub names: FxHashMap<String, usize>,
    pub size: u64,
    pub align: u64,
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

/// A member as it is declared.
pub struct Field {
    pub name: Option<String>,
    pub ty: Type,
    pub width: Option<u32>,
    /// That of its type, which a typedef may have changed.
    pub natural_align: u64,
    /// What its own attributes ask for.
    pub align: Option<u64>,
    pub is_packed: bool,
}

impl Types {
    pub fn lay_out(&self, fields: &[Field], is_union: bool, align: u64) -> Result<Layout, String> {
        let mut layout = Layout {
            members: Vec::new(),
            names: FxHashMap::default(),
            size: 0,
            align,
        };
        let mut end: u64 = 0;
        for (index, field) in fields.iter().enumerate() {
            let may_be_flexible = matches!(field.ty, Type::Array(_)) && index + 1 == fields.len();
            let size = match self.size(field.ty) {
                Length::Fixed(size) => size,
                Length::Unknown if may_be_flexible => 0,
                _ => return Err("a member must have a complete type of fixed size".to_owned()),
            };
            let natural = if field.is_packed {
                1
            } else {
                field.natural_align
            };
            let align = natural.max(field.align.unwrap_or(1));
            let free = if is_union { 0 } else { end };
            let free = free.next_multiple_of(field.align.map_or(1, |align| 8 * align));
            let start = match field.width.map(u64::from) {
                Some(0) => free.next_multiple_of(8 * field.natural_align),
                Some(width) if field.is_packed || free % (8 * align) + width <= 8 * size => free,
                _ => free.next_multiple_of(8 * align),
            };
            end = end.max(start + field.width.map_or(8 * size, u64::from));
            if end / 8 > self.max_size() {
                return Err("the struct is too large".to_owned());
            }
            if field.name.is_some() || field.width.is_none() {
                layout.align = layout.align.max(align);
                self.add_member(&mut layout, field, start)?;
            }
        }
        layout.size = end.div_ceil(8).next_multiple_of(layout.align);
        Ok(layout)
    }

    fn add_member(&self, layout: &mut Layout, field: &Field, start: u64) -> Result<(), String> {
        let inner = self.layout(field.ty).filter(|_| field.name.is_none());
        let mut names: Vec<&String> = inner.iter().flat_map(|inner| inner.names.keys()).collect();
        names.sort_unstable();
        for name in names.into_iter().chain(&field.name) {
            if (layout.names.insert(name.clone(), layout.members.len())).is_some() {
                return Err(format!("there are two members named {name}"));
            }
        }
        let low = (start % 8) as u32;
        if field.width.is_some_and(|width| low + width > 128) {
            return Err("a bit-field that spans more than 16 bytes is not supported".to_owned());
        }
        let ty = match (field.ty, field.width) {
            (Type::Integer(declared), Some(bits)) if bits < declared.bits => {
                Type::Integer(Integer {
                    bits,
                    rank: if bits <= 32 { Rank::Int } else { declared.rank },
                    ..declared
                })
            }
            (ty, _) => ty,
        };
        layout.members.push(Member {
            ty,
            offset: start / 8,
            bits: field.width.map(|width| BitField { low, width }),
            is_named: field.name.is_some(),
        });
        Ok(())
    }

    pub fn layout(&self, ty: Type) -> Option<&Layout> {
        match ty {
            Type::Record(index) => self.records[index].layout.as_ref(),
            _ => None,
        }
    }

    /// A member, with its offset counted from the start of `record`.
    pub fn member(&self, mut record: Type, name: &str) -> Option<Member> {
        let mut offset = 0;
        loop {
            let layout = self.layout(record)?;
            let member = layout.members[*layout.names.get(name)?];
            offset += member.offset;
            if member.is_named {
                return Some(Member { offset, ..member });
            }
            record = member.ty;
        }
    }
}
