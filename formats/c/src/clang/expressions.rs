//! Expressions.

use clang::{Entity, EntityKind, EvaluationResult};
use vouch_acsl::tokens;

use super::declarations::enumerator;
use super::types::is_qualified;
use super::{Builder, Built, anchor, name, span};
use crate::text::Span;
use crate::tree::{Access, Binary, Call, Expression, Kind, Unary, Variable};
use crate::types::Type;

const OPERATORS: [(&str, Binary); 16] = [
    ("+", Binary::Add),
    ("-", Binary::Subtract),
    ("*", Binary::Multiply),
    ("/", Binary::Divide),
    ("%", Binary::Remainder),
    ("<<", Binary::ShiftLeft),
    (">>", Binary::ShiftRight),
    ("&", Binary::And),
    ("|", Binary::Or),
    ("^", Binary::Xor),
    ("<", Binary::Less),
    ("<=", Binary::LessOrEqual),
    (">", Binary::Greater),
    (">=", Binary::GreaterOrEqual),
    ("==", Binary::Equal),
    ("!=", Binary::Unequal),
];

/// Builtins that do not evaluate their arguments, or give a float that C cannot write.
const FOLDED: [&str; 9] = [
    "constant_p",
    "classify_type",
    "inf",
    "inff",
    "nan",
    "nanf",
    "huge_val",
    "huge_valf",
    "LINE",
];

fn operator(text: &str) -> Option<Binary> {
    OPERATORS.iter().find(|it| it.0 == text).map(|it| it.1)
}

fn evaluated(entity: Entity) -> Option<Kind> {
    match entity.evaluate()? {
        EvaluationResult::SignedInteger(value) => Some(Kind::Integer(value as u128)),
        EvaluationResult::UnsignedInteger(value) => Some(Kind::Integer(value.into())),
        EvaluationResult::Float(value) => Some(Kind::Float(value)),
        _ => None,
    }
}

impl<'tu> Builder<'tu> {
    fn node(&mut self, ty: Type, span: Span, kind: Kind) -> Built<Expression> {
        let id = self.new_id(span.start)?;
        Ok(Expression { id, ty, span, kind })
    }

    /// An lvalue is read, whether or not clang shows that.
    pub(super) fn value(&mut self, entity: Entity<'tu>) -> Built<Expression> {
        let expression = self.expression(entity)?;
        self.read(expression)
    }

    fn read(&mut self, expression: Expression) -> Built<Expression> {
        if !expression.is_lvalue() {
            return Ok(expression);
        }
        let ty = self.tree.types.decayed(expression.ty);
        self.node(ty, expression.span, Kind::Read(Box::new(expression)))
    }

    fn values<const N: usize>(
        &mut self,
        entities: [Entity<'tu>; N],
    ) -> Built<Box<[Expression; N]>> {
        let values: Vec<_> = entities
            .into_iter()
            .map(|it| self.value(it))
            .collect::<Built<_>>()?;
        Ok(values.try_into().ok().expect("there are as many"))
    }

    /// A number that C needs before the program runs. clang gives no more than 64 bits of it.
    pub(super) fn constant(&mut self, entity: Entity<'tu>) -> Built<Expression> {
        let ty = self.type_of(entity)?;
        let is_short = ty.is_arithmetic() && self.tree.types.fixed_size(ty) <= Some(8);
        match is_short.then(|| evaluated(entity)).flatten() {
            Some(kind) => self.node(ty, span(entity), kind),
            None => self.value(entity),
        }
    }

    pub(super) fn index(&mut self, entity: Entity<'tu>) -> Built<u64> {
        match evaluated(entity) {
            Some(Kind::Integer(index)) => Ok(index as u64),
            _ => self.unexpected(entity),
        }
    }

    fn expression(&mut self, entity: Entity<'tu>) -> Built<Expression> {
        use EntityKind::*;
        let children = entity.get_children();
        if let (ParenExpr, &[inner]) = (entity.get_kind(), &children[..]) {
            return self.expression(inner);
        }
        // clang shows a parameter that is declared as an array with that type.
        let (written, whole) = (self.type_of(entity)?, span(entity));
        let ty = self.tree.types.decayed(written);
        let kind = match (entity.get_kind(), &children[..]) {
            (DeclRefExpr, _) => return self.reference(entity, written, whole),
            (MemberRefExpr, &[base]) => return self.member(entity, base, whole),
            (ArraySubscriptExpr, &[left, right]) => {
                return self.subscript(entity, [left, right], whole);
            }
            (UnaryOperator, &[operand]) => return self.unary(entity, operand, ty, whole),
            (UnexposedExpr, _) => return self.unexposed(entity, &children, ty, whole),
            (StringLiteral, _) => {
                let bytes = self.string(entity)?;
                return self.node(written, whole, Kind::String(bytes));
            }
            (CompoundLiteralExpr, &[ref written_type @ .., list]) => {
                let is_const = |ty| is_qualified(ty, clang::Type::is_const_qualified);
                let literal = Variable {
                    id: self.new_id(whole.start)?,
                    name: String::new(),
                    ty: written,
                    span: whole,
                    align: self.access(entity).align,
                    is_const: entity.get_type().is_some_and(is_const),
                    lengths: self.lengths(written, written_type)?,
                    initialiser: Some(self.initialiser(written, list)?),
                };
                return self.node(written, whole, Kind::Literal(Box::new(literal)));
            }
            (
                IntegerLiteral | CharacterLiteral | FloatingLiteral | ImaginaryLiteral
                | BoolLiteralExpr,
                _,
            ) => {
                let value = evaluated(entity).filter(|_| !matches!(ty, Type::Opaque { .. }));
                value.unwrap_or(Kind::Unmodelled("a constant of this precision"))
            }
            (NullPtrLiteralExpr, _) => Kind::Integer(0),
            (UnaryExpr, _) => match (evaluated(entity), &children[..]) {
                (Some(size), _) => size,
                (None, &[operand]) if operand.is_expression() => {
                    Kind::SizeOf(Box::new(self.expression(operand)?))
                }
                (None, &[name]) => {
                    let named = self.type_of(name)?;
                    Kind::SizeOf(Box::new(self.node(named, whole, Kind::Integer(0))?))
                }
                _ => Kind::Unmodelled("the size of this type"),
            },
            (BinaryOperator | CompoundAssignOperator, &[left, right]) => {
                self.binary(entity, left, right)?
            }
            (ConditionalOperator, &[condition, then, otherwise]) => {
                Kind::Choice(self.values([condition, then, otherwise])?)
            }
            (CStyleCastExpr, &[ref written_type @ .., operand])
                if !matches!(ty, Type::Record(_)) =>
            {
                let lengths = self.lengths(ty, written_type)?;
                Kind::Convert(Box::new(self.value(operand)?), lengths)
            }
            (CStyleCastExpr, &[.., operand]) if self.type_of(operand)? == ty => {
                return self.value(operand);
            }
            (CStyleCastExpr, _) => Kind::Unmodelled("a cast to a union"),
            (CallExpr, &[callee, ref arguments @ ..]) => self.call(entity, callee, arguments)?,
            (StmtExpr, &[block]) => Kind::Block(Box::new(self.statement(block)?)),
            (AddrLabelExpr, _) => Kind::Unmodelled("the address of a label"),
            (InitListExpr, _) => Kind::Unmodelled("a list of this type"),
            _ => return self.unexpected(entity),
        };
        self.node(ty, whole, kind)
    }

    fn reference(&mut self, entity: Entity<'tu>, ty: Type, whole: Span) -> Built<Expression> {
        let Some(declaration) = entity.get_reference() else {
            return self.unexpected(entity);
        };
        let has_linkage = matches!(
            declaration.get_linkage(),
            Some(clang::Linkage::External | clang::Linkage::Internal)
        );
        let mut access = self.access(entity);
        let (ty, kind) = match (
            declaration.get_kind(),
            self.locals.get(&anchor(declaration)),
        ) {
            (EntityKind::EnumConstantDecl, _) => (ty, Kind::Integer(enumerator(declaration, ty))),
            (EntityKind::FunctionDecl, _) => (
                self.type_of(declaration)?,
                Kind::Function(self.refer(declaration)),
            ),
            (EntityKind::VarDecl, _) if has_linkage => {
                (ty, Kind::Global(self.refer(declaration), access))
            }
            (_, Some(&(id, declared))) => {
                // In `volatile int a[]`, a parameter's elements are volatile, and not the pointer.
                access.is_volatile &= declared == ty && !self.counters.contains(&id);
                (declared, Kind::Local(id, access))
            }
            _ => return self.unexpected(entity),
        };
        self.node(ty, whole, kind)
    }

    fn dereference(
        &mut self,
        pointer: Expression,
        access: Access,
        whole: Span,
    ) -> Built<Expression> {
        match self.tree.types.pointee(pointer.ty) {
            Some(ty) => self.node(ty, whole, Kind::Dereference(Box::new(pointer), access)),
            None => self.refuse(whole.start, "only a pointer can be dereferenced"),
        }
    }

    /// The unnamed structs on the way have no nodes.
    fn member(&mut self, entity: Entity<'tu>, base: Entity<'tu>, whole: Span) -> Built<Expression> {
        let mut record = self.expression(base)?;
        if !matches!(record.ty, Type::Record(_)) {
            let pointee = base.get_type().and_then(|it| {
                let it = it.get_canonical_type();
                it.get_pointee_type().or(it.get_element_type())
            });
            let sugared = base.get_type().and_then(|it| it.get_pointee_type());
            let access = sugared
                .or(pointee)
                .map_or(Access::PLAIN, |it| self.access_of(it));
            let pointer = self.read(record)?;
            record = self.dereference(pointer, access, whole)?;
        }
        let name = name(entity);
        let Some(selection) = self.tree.types.select(record.ty, &name) else {
            return if name.is_empty() || name.contains('(') {
                Ok(record)
            } else {
                self.unexpected(entity)
            };
        };
        let kind = Kind::Member(Box::new(record), selection, self.access(entity));
        self.node(selection.member.ty, whole, kind)
    }

    fn subscript(
        &mut self,
        entity: Entity<'tu>,
        both: [Entity<'tu>; 2],
        whole: Span,
    ) -> Built<Expression> {
        let [mut base, mut index] = *self.values(both)?;
        if base.ty.is_integer() {
            std::mem::swap(&mut base, &mut index);
        }
        let Some(ty) = self.tree.types.pointee(base.ty) else {
            let ty = self.type_of(entity)?;
            return self.node(ty, whole, Kind::Unmodelled("an element of a vector"));
        };
        let base = match base.kind {
            Kind::Read(array) if matches!(array.ty, Type::Array(_)) => *array,
            _ => base,
        };
        self.node(
            ty,
            whole,
            Kind::Index(Box::new([base, index]), self.access(entity)),
        )
    }

    fn unary(
        &mut self,
        entity: Entity<'tu>,
        operand: Entity<'tu>,
        ty: Type,
        whole: Span,
    ) -> Built<Expression> {
        let inner = span(operand);
        let is_postfix = inner.start == whole.start;
        let text = match is_postfix {
            true => self.code(inner.end, whole.end),
            false => self.code(whole.start, inner.start),
        };
        let arithmetic = [
            ("+", Unary::Plus),
            ("-", Unary::Minus),
            ("~", Unary::Complement),
        ];
        let kind = match (text, arithmetic.into_iter().find(|it| it.0 == text)) {
            (_, Some((_, operator))) => Kind::Unary(operator, Box::new(self.value(operand)?)),
            ("__extension__", _) => return self.expression(operand),
            ("*", _) => {
                let (pointer, access) = (self.value(operand)?, self.access(entity));
                return self.dereference(pointer, access, whole);
            }
            ("&", _) => Kind::Address(Box::new(self.expression(operand)?)),
            ("!", _) => Kind::Not(Box::new(self.value(operand)?)),
            ("++", _) => Kind::Step(Binary::Add, is_postfix, Box::new(self.expression(operand)?)),
            ("--", _) => Kind::Step(
                Binary::Subtract,
                is_postfix,
                Box::new(self.expression(operand)?),
            ),
            _ => Kind::Unmodelled("a part of a complex number"),
        };
        self.node(ty, whole, kind)
    }

    fn binary(
        &mut self,
        entity: Entity<'tu>,
        left: Entity<'tu>,
        right: Entity<'tu>,
    ) -> Built<Kind> {
        let text = self.code(span(left).end, span(right).start);
        let applied = text.strip_suffix('=').and_then(operator);
        Ok(match (text, operator(text)) {
            (_, Some(operator)) => Kind::Binary(operator, self.values([left, right])?),
            ("&&", _) => Kind::And(self.values([left, right])?),
            ("||", _) => Kind::Or(self.values([left, right])?),
            (",", _) => Kind::Comma(self.values([left, right])?),
            _ if text == "=" || applied.is_some() => Kind::Assign(
                applied,
                Box::new([self.expression(left)?, self.value(right)?]),
            ),
            _ => return self.unexpected(entity),
        })
    }

    fn unexposed(
        &mut self,
        entity: Entity<'tu>,
        children: &[Entity<'tu>],
        ty: Type,
        whole: Span,
    ) -> Built<Expression> {
        if let &[inner] = children
            && inner.is_expression()
            && span(inner) == whole
        {
            // An implicit conversion, or `__func__`.
            let inner = self.expression(inner)?;
            if inner.ty == self.type_of(entity)? && matches!(inner.kind, Kind::String(_)) {
                return Ok(inner);
            }
            let value = self.read(inner)?;
            return match value.ty == ty {
                true => Ok(value),
                false => self.node(ty, value.span, Kind::Convert(Box::new(value), Vec::new())),
            };
        }
        let starts_itself = children
            .first()
            .is_none_or(|it| span(*it).start != whole.start);
        let kind = match (self.word(whole.start), children) {
            (_, &[condition, _, _, otherwise]) if !starts_itself => {
                Kind::Otherwise(self.values([condition, otherwise])?)
            }
            ("__builtin_choose_expr", &[_, generic, question])
                if generic.get_kind() == EntityKind::GenericSelectionExpr =>
            {
                let chosen = self.index(question)? as usize;
                return match generic.get_children().get(chosen + 1) {
                    Some(&chosen) => self.expression(chosen),
                    None => self.unexpected(generic),
                };
            }
            ("__builtin_choose_expr", &[condition, then, otherwise]) => {
                let chosen = if self.index(condition)? != 0 {
                    then
                } else {
                    otherwise
                };
                return self.expression(chosen);
            }
            ("__builtin_va_arg", _) => {
                let expressions = children.iter().filter(|it| it.is_expression());
                let Some(&list) = expressions.min_by_key(|it| span(**it).start) else {
                    return self.unexpected(entity);
                };
                Kind::NextArgument(Box::new(self.argument_list(list)?))
            }
            ("__builtin_offsetof", _) => match evaluated(entity) {
                Some(Kind::Integer(offset)) => Kind::Offset(offset),
                _ => return self.variable_offset(entity, children, ty, whole),
            },
            ("__builtin_types_compatible_p", _) => Kind::Integer(self.index(entity)?.into()),
            _ => return self.unexpected(entity),
        };
        self.node(ty, whole, kind)
    }

    /// `offsetof` with an index that is not constant.
    fn variable_offset(
        &mut self,
        entity: Entity<'tu>,
        children: &[Entity<'tu>],
        ty: Type,
        whole: Span,
    ) -> Built<Expression> {
        let mut sum = self.node(ty, whole, Kind::Integer(0))?;
        let mut steps = children
            .iter()
            .skip_while(|it| it.get_kind() != EntityKind::MemberRef);
        let mut inside = Type::Void;
        steps.try_for_each(|&step| {
            let part = match (step.is_expression(), self.tree.types.as_array(inside)) {
                (true, Some(array)) => {
                    inside = array.element;
                    let size = self.tree.types.fixed_size(inside).unwrap_or(0);
                    let index = Kind::Convert(Box::new(self.value(step)?), Vec::new());
                    let factors = [
                        self.node(ty, whole, index)?,
                        self.node(ty, whole, Kind::Integer(size.into()))?,
                    ];
                    Kind::Binary(Binary::Multiply, Box::new(factors))
                }
                _ => match step
                    .get_reference()
                    .and_then(|it| it.get_offset_of_field().ok())
                {
                    Some(bits) => {
                        inside = self.type_of(step)?;
                        Kind::Integer(bits as u128 / 8)
                    }
                    None => return self.unexpected(entity),
                },
            };
            let (part, zero) = (
                self.node(ty, whole, part)?,
                self.node(ty, whole, Kind::Integer(0))?,
            );
            let terms = [std::mem::replace(&mut sum, zero), part];
            sum = self.node(ty, whole, Kind::Binary(Binary::Add, Box::new(terms)))?;
            Ok(())
        })?;
        Ok(sum)
    }

    /// The address of a `va_list`, which is an array on some targets.
    fn argument_list(&mut self, entity: Entity<'tu>) -> Built<Expression> {
        let list = self.expression(entity)?;
        if !list.is_lvalue() {
            return Ok(list);
        }
        let ty = self.tree.types.pointer_to(list.ty);
        self.node(ty, list.span, Kind::Address(Box::new(list)))
    }

    fn call(
        &mut self,
        entity: Entity<'tu>,
        callee: Entity<'tu>,
        arguments: &[Entity<'tu>],
    ) -> Built<Kind> {
        let mut bare = callee;
        while let (EntityKind::UnexposedExpr | EntityKind::ParenExpr, &[inner]) =
            (bare.get_kind(), &bare.get_children()[..])
        {
            bare = inner;
        }
        let function = Some(bare)
            .filter(|it| it.get_kind() == EntityKind::DeclRefExpr)
            .and_then(|it| it.get_reference());
        let function = function.filter(|it| it.get_kind() == EntityKind::FunctionDecl);
        let called = function.map(name).unwrap_or_default();
        let builtin = called.strip_prefix("__builtin_").unwrap_or_default();
        let arguments: Built<Vec<Expression>> = match (builtin, arguments) {
            _ if FOLDED.contains(&builtin) => {
                return Ok(evaluated(entity).unwrap_or(Kind::Integer(0)));
            }
            // A compiler may always answer that it does not know.
            ("object_size" | "dynamic_object_size", &[_, kind]) => {
                return Ok(Kind::Integer(if self.index(kind)? < 2 {
                    u128::MAX
                } else {
                    0
                }));
            }
            ("va_start" | "c23_va_start" | "va_end" | "va_copy", _) => {
                self.uses_variable_arguments |= builtin.ends_with("start");
                let lists = arguments
                    .iter()
                    .take(if builtin == "va_copy" { 2 } else { 1 });
                lists.map(|&it| self.argument_list(it)).collect()
            }
            _ => arguments.iter().map(|&it| self.value(it)).collect(),
        };
        let mut arguments = arguments?;
        // Its last argument stands for a type, and has been promoted.
        if builtin.ends_with("_overflow_p")
            && let Some(last) = arguments.pop()
        {
            arguments.push(match last.kind {
                Kind::Convert(inner, _) if inner.span == last.span => *inner,
                _ => last,
            });
        }
        if called.contains("printf") || called.contains("puts") || called == "perror" {
            // Printing a string reads it as these do.
            for model in ["strlen", "strnlen"]
                .map(|it| self.linker.model(it))
                .into_iter()
                .flatten()
            {
                self.want(model);
            }
        }
        Ok(Kind::Call(Box::new(Call {
            callee: if function.is_some() {
                self.expression(bare)?
            } else {
                self.value(callee)?
            },
            arguments,
            non_null: function.map(|it| self.non_null(it)).unwrap_or_default(),
        })))
    }

    /// The bytes of a literal, which clang spells anew, with the final zero.
    pub(super) fn string(&mut self, literal: Entity<'tu>) -> Built<Vec<u8>> {
        let ty = self.type_of(literal)?;
        let unit = self
            .tree
            .types
            .fixed_size(self.tree.types.innermost(ty))
            .unwrap_or(1) as usize;
        let (spelling, mut bytes) = (name(literal), Vec::new());
        // It starts a new literal where a digit would lengthen an escape.
        for part in tokens::split(spelling.as_bytes()).filter(|it| it.text[0] == b'"') {
            let Some(units) = tokens::units(&String::from_utf8_lossy(part.text), 8 * unit as u32)
            else {
                return self.unexpected(literal);
            };
            bytes.extend(
                units
                    .iter()
                    .flat_map(|it| it.to_le_bytes().into_iter().take(unit)),
            );
        }
        bytes.resize(bytes.len() + unit, 0);
        Ok(bytes)
    }
}
