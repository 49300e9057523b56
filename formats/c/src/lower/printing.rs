//! Functions that only print. Their literals need no objects.

use lang_c::ast::Expression;
use lang_c::span::Node;
use vouch_programs::{Role, Statement, Violation};

use super::calls::Call;
use super::functions::library_key;
use super::names::Binding;
use super::{Lowered, Lowering};
use crate::literals;

/// What a function does with an argument.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value,
    String,
    Stream,
}

/// Whether it is a valid string or number, whose evaluation has no effect.
fn is_inert(argument: &Node<Expression>) -> bool {
    match &argument.node {
        Expression::StringLiteral(_) | Expression::Constant(_) => true,
        Expression::Identifier(name) => {
            matches!(
                &name.node.name[..],
                "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__"
            )
        }
        _ => false,
    }
}

/// The uses of a format and of the arguments after it, unless it is no literal or does more.
fn format_uses(format: &Node<Expression>) -> Option<Vec<Use>> {
    let Expression::StringLiteral(literal) = &format.node else {
        return None;
    };
    let bytes = literals::string(&literal.node).ok()?;
    let mut bytes = bytes.into_iter().take_while(|&byte| byte != 0);
    let mut uses = vec![Use::String];
    while bytes.any(|byte| byte == b'%') {
        let mut is_plain = true;
        loop {
            match bytes.next()? {
                b'%' => break,
                b'*' => uses.push(Use::Value),
                b'.' | b'l' => is_plain = false,
                b's' if is_plain => break uses.push(Use::String),
                byte if b"diouxXcpfFeEgGaA".contains(&byte) => break uses.push(Use::Value),
                byte if b"0123456789-+ #hzjtL".contains(&byte) => {}
                _ => return None,
            }
        }
    }
    Some(uses)
}

impl Lowering<'_> {
    /// Lowers the call if all that it does is to print, or to report a failed assertion.
    pub(super) fn report(
        &mut self,
        name: &str,
        arguments: &[Node<Expression>],
        call: &Call,
    ) -> Lowered<bool> {
        let uses = match (name, arguments) {
            ("__assert_fail", _) if arguments.iter().all(is_inert) => {
                self.fail(Violation::Assertion, Role::Hidden);
                return Ok(true);
            }
            _ if call.is_used => None,
            ("printf", [format, ..]) => format_uses(format),
            ("fprintf", [_, format, ..]) => {
                format_uses(format).map(|uses| [vec![Use::Stream], uses].concat())
            }
            ("puts" | "perror", _) => Some(vec![Use::String]),
            ("putchar", _) => Some(vec![Use::Value]),
            ("fputs", _) => Some(vec![Use::String, Use::Stream]),
            ("fputc" | "putc", _) => Some(vec![Use::Value, Use::Stream]),
            ("fflush", _) => Some(vec![Use::Stream]),
            _ => None,
        };
        let is_modelled = |(argument, &how): (&Node<Expression>, &Use)| match (&argument.node, how)
        {
            (Expression::Identifier(name), Use::Stream) => {
                matches!(self.names.get(&name.node.name), Some(Binding::Global(key)) if key == "stdout" || key == "stderr")
            }
            (Expression::Constant(_), Use::String) | (_, Use::Stream) => false,
            _ => true,
        };
        let Some(uses) = uses.filter(|uses| {
            uses.len() == arguments.len() && arguments.iter().zip(uses).all(is_modelled)
        }) else {
            return Ok(false);
        };
        let mut strings = Vec::new();
        for (argument, how) in arguments.iter().zip(uses).rev() {
            if how != Use::Stream && !is_inert(argument) {
                let value = self.after(&mut strings, |this| this.value(argument))?;
                strings.extend((how == Use::String).then_some(value));
            }
        }
        // Printing a string reads it to its end.
        for string in strings {
            self.call_definition(&library_key("strlen"), &[string], false)?;
        }
        self.emit(Statement::Skip, call.role.clone());
        Ok(true)
    }
}
