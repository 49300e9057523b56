//! XML documents, as trees of elements.

use std::io;

use quick_xml::Writer;
use quick_xml::events::BytesText;
use vouch_source::printable;

pub struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: Option<String>,
    pub children: Vec<Element>,
}

impl Element {
    pub fn new(name: &'static str, attributes: &[(&'static str, &str)]) -> Element {
        Element {
            name,
            attributes: Vec::from_iter(
                attributes
                    .iter()
                    .map(|&(key, value)| (key, printable(value))),
            ),
            text: None,
            children: Vec::new(),
        }
    }

    /// XML cannot hold most control characters, so all but line ends are spelt out.
    pub fn with_text(mut self, text: &str) -> Element {
        self.text = Some(Vec::from_iter(text.split('\n').map(printable)).join("\n"));
        self
    }

    pub fn with_children(mut self, children: impl IntoIterator<Item = Element>) -> Element {
        self.children.extend(children);
        self
    }

    /// The document with this root. `prolog` follows the declaration as it is.
    pub fn document(&self, prolog: &str) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
        self.write(&mut writer).expect("a vector takes any bytes");
        let body = String::from_utf8_lossy(writer.get_ref());
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n{prolog}{body}\n")
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(key, value)| (*key, &**value));
        let element = writer.create_element(self.name).with_attributes(attributes);
        match &self.text {
            Some(text) => element.write_text_content(BytesText::new(text))?,
            None => element.write_inner_content(|writer| {
                self.children
                    .iter()
                    .try_for_each(|child| child.write(writer))
            })?,
        };
        Ok(())
    }
}
