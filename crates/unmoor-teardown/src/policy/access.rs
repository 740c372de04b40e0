use unmoor_core::{Kind, kinds, user_kinds};

use super::{Check, Program};

/// What the operator does with a kind on a policy's behalf. Each includes reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Sets its finalizer.
    Hold,
    Delete,
}

impl Program {
    /// Every kind that this policy needs rights over.
    pub fn access(&self) -> Vec<(Kind, Access)> {
        let mut read: Vec<&Kind> = self.selectors().map(|selector| &selector.kind).collect();
        let deletes = |kind: &Kind| self.delete_selectors().any(|selector| selector.kind == *kind);
        let asks_for_users = self.blockers.iter().any(|blocker| matches!(blocker.check, Check::UsersOf(_)));
        if deletes(&kinds::CLAIM) || asks_for_users {
            read.extend(user_kinds());
            read.push(&kinds::ATTACHMENT);
        }
        if deletes(&kinds::CLAIM) || deletes(&kinds::VOLUME) {
            read.extend([&*kinds::CLAIM, &*kinds::VOLUME, &*kinds::ATTACHMENT]);
        }
        if self.volume_blockers().next().is_some() {
            read.extend([&*kinds::VOLUME, &*kinds::CLASS]);
        }
        let wanted = [(&self.owner.kind, Access::Hold)]
            .into_iter()
            .chain(self.delete_selectors().map(|selector| (&selector.kind, Access::Delete)))
            .chain(read.into_iter().map(|kind| (kind, Access::Read)));
        let mut access: Vec<(Kind, Access)> = Vec::new();
        for (kind, wanted) in wanted {
            if !access.iter().any(|(known, has)| known == kind && (*has == wanted || wanted == Access::Read))
            {
                access.push((kind.clone(), wanted));
            }
        }
        access
    }
}
