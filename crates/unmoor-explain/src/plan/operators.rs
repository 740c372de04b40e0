//! What an owner's own operator deletes with it, by the catalogue.

use std::sync::Arc;

use unmoor_api::ClaimsFate;
use unmoor_core::{Look, Object, kinds};
use unmoor_teardown::operators::{Member, Operated};

use super::answer::Route;
use crate::cluster::Cluster;
use crate::reference::mention;

/// A catalogued owner that goes.
pub struct Leaving {
    /// Its place among all that goes.
    pub index: usize,
    pub operated: Operated,
    pub members: Vec<Member>,
    is_left_alone: bool,
}

impl Leaving {
    pub fn of(object: &Object, index: usize, route: &Route, cluster: &Cluster) -> Option<Leaving> {
        let operated = cluster.operators.operated(object)?;
        let members = operated.claims(cluster.view, Look::Live).unwrap_or_default();
        let is_left_alone =
            *route == Route::Definition && operated.known.kind.source().on_delete.except_with_definition;
        Some(Leaving { index, operated, members, is_left_alone })
    }

    fn route(&self, doubt: Option<String>) -> Route {
        Route::Operator { operator: self.operated.operator().to_owned(), doubt }
    }

    /// Those for which the route has a doubt may stay.
    pub fn claims_deleted(&self) -> impl Iterator<Item = (&Arc<Object>, Route)> {
        let members = self.members.iter().filter(|_| !self.is_left_alone);
        members.filter_map(|member| Some((&member.claim, self.route(self.operated.deletes(member)?.doubt))))
    }

    pub fn owners_deleted(&self, cluster: &Cluster) -> Vec<(Arc<Object>, Route)> {
        self.operated.also_deletes(cluster.view).into_iter().map(|other| (other, self.route(None))).collect()
    }

    pub fn member(&self, object: &Object) -> Option<&Member> {
        let place = self.members.binary_search_by(|member| member.claim.id().cmp(object.id())).ok()?;
        Some(&self.members[place]).filter(|member| member.claim.uid == object.uid)
    }

    /// Why the garbage collector does not get a dependent of this owner.
    pub fn spares(&self, dependent: &Object) -> Option<String> {
        let is_disowned = self.member(dependent).is_some_and(|member| self.operated.disowns(member));
        is_disowned
            .then(|| format!("{} takes its ownerReference off, so that it stays", self.operated.operator()))
    }

    /// Why a claim that nothing takes stays.
    pub fn leaves(&self, member: &Member) -> String {
        let spared = self.operated.group_of(member).and_then(|group| group.spared.as_ref());
        let left = format!("{} leaves it behind with no owner", self.operated.operator());
        spared.map_or(left.clone(), |why| format!("it {why}, and {left}"))
    }

    /// For an owner whose claims may have other labels than its entry says.
    pub fn unfound(&self, cluster: &Cluster) -> Option<String> {
        let (source, owner) = (self.operated.known.kind.source(), &self.operated.owner);
        let of_labels = || {
            source.claims.iter().filter(|group| group.spared.is_none()).find_map(|group| group.doubt.clone())
        };
        let by_default = || {
            let on_delete = &source.on_delete;
            let deletes = on_delete.by_default == ClaimsFate::Deleted && on_delete.also_deletes.is_empty();
            deletes.then(|| format!("{} would delete them", self.operated.operator()))
        };
        let doubt = self
            .operated
            .version_doubt()
            .or(source.on_delete.doubt.clone())
            .or_else(of_labels)
            .or_else(by_default)?;
        let has_others =
            self.members.is_empty() && !cluster.visible(&kinds::CLAIM, owner.namespace()).is_empty();
        has_others.then(|| {
            format!(
                "no claim has the labels that the catalogue knows for {}, which may still have some: {doubt}",
                mention(owner)
            )
        })
    }

    /// The warning for the claims that are taken to go, and may not.
    pub fn doubt(&self) -> Option<String> {
        let doubt = self.claims_deleted().find_map(|(_, route)| route.doubt().map(String::from))?;
        let keep =
            self.operated.keep_by().map(|setting| format!(" To keep them, {setting}.")).unwrap_or_default();
        Some(
            format!(
                "{} may itself delete the claims of {}, at once and whatever their marks: {doubt}.{keep}",
                self.operated.operator(),
                mention(&self.operated.owner)
            )
            .trim_end_matches('.')
            .to_owned(),
        )
    }
}
