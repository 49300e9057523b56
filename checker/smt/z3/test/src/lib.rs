//! What `#[vouch_z3::test]` means in a build without Z3.

use proc_macro::TokenStream;

/// Makes a function a test that is listed as ignored.
#[proc_macro_attribute]
pub fn ignored(_: TokenStream, function: TokenStream) -> TokenStream {
    let attributes = r#"#[test] #[ignore = "needs Z3"]"#.parse();
    TokenStream::from_iter([attributes.expect("these are tokens"), function])
}
