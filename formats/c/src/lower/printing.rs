//! Calls that only print, with a literal format. They need no loop, and their literals no objects.
//! Any other goes to the library's model.

use vouch_programs::{Role, Statement, Violation};

use super::calls::Call;
use super::{Lowered, Lowering, Typed};
use crate::tree::{Expression, Kind, LIBRARY};
use crate::types::{Rank, Type};

/// What a function does with an argument.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value(Type),
    /// With the most bytes that are read.
    String(Precision),
    Stream,
}

#[derive(Clone, Copy, PartialEq)]
enum Precision {
    None,
    Fixed(u32),
    /// The argument before.
    Given,
}

/// Whether it is a valid string or number, whose evaluation has no effect.
fn is_inert(argument: &Expression) -> bool {
    argument.as_string().is_some()
        || matches!(
            argument.unconverted().kind,
            Kind::Integer(_) | Kind::Float(_)
        )
}

fn is_output(argument: &Expression) -> bool {
    matches!(argument.source().map(|it| &it.kind), Some(Kind::Global(key, _))
        if matches!(key.trim_start_matches(LIBRARY), "stdout" | "stderr"))
}

impl<'a> Lowering<'a> {
    /// The uses of a format and of the arguments after it, unless it is no literal or does more.
    fn format_uses(&mut self, format: &Expression) -> Option<Vec<Use>> {
        let mut bytes = format
            .as_string()?
            .iter()
            .copied()
            .take_while(|&byte| byte != 0);
        let mut uses = vec![Use::String(Precision::None)];
        while bytes.any(|byte| byte == b'%') {
            let (mut precision, mut rank) = (Precision::None, Rank::Int);
            let used = loop {
                match (bytes.next()?, precision) {
                    (b'%', _) => break None,
                    (b'.', _) => precision = Precision::Fixed(0),
                    (b'*', _) => {
                        uses.push(Use::Value(Type::INT));
                        precision = if precision == Precision::None {
                            precision
                        } else {
                            Precision::Given
                        };
                    }
                    (digit @ b'0'..=b'9', Precision::Fixed(most)) => {
                        precision = Precision::Fixed(
                            most.checked_mul(10)?.checked_add((digit - b'0').into())?,
                        );
                    }
                    (b'l' | b'z' | b't', _) if rank == Rank::Int => rank = Rank::Long,
                    (b'l' | b'j' | b'q' | b'L', _) => rank = Rank::LongLong,
                    (b's', _) if rank == Rank::Int => break Some(Use::String(precision)),
                    (b'p', _) => break Some(Use::Value(self.types.pointer_to(Type::Void))),
                    (b'c', _) => break Some(Use::Value(Type::INT)),
                    (byte, _) if b"diouxX".contains(&byte) => {
                        break Some(Use::Value(Type::Integer(self.types.integer(rank, true))));
                    }
                    (byte, _) if b"fFeEgGaA".contains(&byte) && rank != Rank::LongLong => {
                        break Some(Use::Value(Type::Float(64)));
                    }
                    (byte, _) if b"0123456789-+ #h'".contains(&byte) => {}
                    _ => return None,
                }
            };
            uses.extend(used);
        }
        Some(uses)
    }

    /// Lowers the call if all that it does is to print, or to report a failed assertion.
    pub(super) fn report(
        &mut self,
        name: &str,
        arguments: &'a [Expression],
        call: &Call,
    ) -> Lowered<bool> {
        let (string, character) = (Use::String(Precision::None), Use::Value(Type::INT));
        let uses = match (name, arguments) {
            ("__assert_fail", _) if arguments.iter().all(is_inert) => {
                self.fail(Violation::Assertion, Role::Hidden);
                return Ok(true);
            }
            ("__vouch_unmodelled", [reason]) => {
                let reason = String::from_utf8_lossy(reason.as_string().unwrap_or_default());
                self.unmodelled(reason.trim_end_matches('\0'), Type::Void);
                return Ok(true);
            }
            _ if call.is_used => None,
            ("printf", [format, ..]) => self.format_uses(format),
            ("fprintf", [_, format, ..]) => self
                .format_uses(format)
                .map(|uses| [vec![Use::Stream], uses].concat()),
            ("puts" | "perror", [_]) => Some(vec![string]),
            ("putchar", [_]) => Some(vec![character]),
            ("fputs", [_, _]) => Some(vec![string, Use::Stream]),
            ("fputc" | "putc", [_, _]) => Some(vec![character, Use::Stream]),
            ("fflush", [_]) => Some(vec![Use::Stream]),
            _ => None,
        };
        let is_modelled = |(argument, &how): (&Expression, &Use)| match how {
            Use::Stream => is_output(argument),
            Use::String(_) => !matches!(argument.unconverted().kind, Kind::Integer(_)),
            Use::Value(_) => true,
        };
        let Some(uses) = uses.filter(|uses| {
            uses.len() == arguments.len() && arguments.iter().zip(uses).all(is_modelled)
        }) else {
            return Ok(false);
        };
        self.print(arguments, &uses)?;
        self.emit(Statement::Skip, call.role.clone());
        Ok(true)
    }

    fn print(&mut self, arguments: &'a [Expression], uses: &[Use]) -> Lowered {
        // The strings, each followed by its precision if it has one, from right to left.
        let (mut held, mut is_precision, mut fits) = (Vec::new(), false, true);
        for (argument, &how) in arguments.iter().zip(uses).rev() {
            fits &= match how {
                Use::Value(ty) => self.kind_of(ty) == self.kind_of(argument.ty),
                _ => argument.ty.is_pointer(),
            };
            let is_needed = std::mem::take(&mut is_precision);
            if !is_needed && (how == Use::Stream || is_inert(argument)) {
                continue;
            }
            let value = self.after(&mut held, |this| this.value(argument))?;
            match how {
                Use::String(precision) if fits => {
                    held.push(value);
                    is_precision = precision == Precision::Given;
                    if let Precision::Fixed(most) = precision {
                        held.push(self.integer_constant(Type::INT, most.into()));
                    }
                }
                _ if is_needed && value.ty.is_integer() => held.push(value),
                _ => {
                    self.check_live(value.term, value.ty.is_pointer());
                    self.consume(value);
                }
            }
        }
        let (fits, mut held) = (self.boolean(fits), held.into_iter().peekable());
        self.forbid_unless(fits, Violation::Arguments);
        while let Some(string) = held.next() {
            // A negative precision is none, and as a size it is as good as none.
            let most = held
                .next_if(|it| it.ty.is_integer())
                .map(|it| self.convert(it, self.types.word(false)))
                .transpose()?;
            let (key, arguments): (_, Vec<Typed>) = match most {
                Some(most) => ("strnlen", vec![string, most]),
                None => ("strlen", vec![string]),
            };
            self.call_definition(&format!("{LIBRARY}{key}"), &arguments, false)?;
        }
        Ok(())
    }
}
