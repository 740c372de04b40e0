//! A kubeconfig's texts, of which an empty one counts as none.

/// To kubectl, an empty flag or field is none.
pub fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|text| !text.is_empty())
}
