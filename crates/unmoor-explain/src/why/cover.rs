//! The finalizer by which the trash holds a claim.

use unmoor_api::WaysOut;
use unmoor_core::Object;
use unmoor_teardown::{POLICY, trash};

use super::advice::Advice;
use super::trace::Tracer;
use super::{Node, Reason};

impl Tracer<'_> {
    pub(super) fn cover(&mut self, node: &mut Node, claim: &Object) {
        let volume = claim.bound_volume().filter(|_| claim.claim().is_some_and(|claim| claim.is_bound));
        let (namespace, name, uid) = (claim.namespace(), claim.name(), &*claim.uid);
        let ways = WaysOut { namespace, name, uid, volume: volume.unwrap_or_default() };
        let by_hand = match volume {
            Some(_) => {
                format!("keep the data with `{}`, or skip the trash with `{}`", ways.keep(), ways.skip())
            }
            None => format!("it has no data, so run `{}`", ways.skip()),
        };
        if self.cluster.served_kinds.find(&POLICY).is_none() {
            let cause =
                "unmoor is not installed here, so nothing will remove it; a backup may have brought it";
            node.note(Reason::Operator, cause);
            return self
                .advice
                .suggest(Advice::Decide, format!("install unmoor, or let the claim go: {by_hand}"));
        }
        if !claim.terminating {
            return;
        }
        if let Some(cause) = &claim.cover().waiting_for {
            node.note(Reason::Trash, cause);
            let see = format!(
                "make room in the trash, or raise its limit. To see what it holds: unmoor trash -n {namespace}"
            );
            return self.advice.suggest(Advice::Decide, see);
        }
        let gives_way = claim.cover().held_since.and_then(|since| since.checked_add(trash::PATIENCE).ok());
        let is_its_turn = trash::holders_before_ours(claim).is_empty()
            || gives_way.is_some_and(|time| time < self.cluster.now());
        node.note(
            Reason::Trash,
            match gives_way {
                _ if is_its_turn => "unmoor's operator has yet to put its volume in the trash".to_owned(),
                Some(time) => format!("the trash waits for the other finalizers, until {time:.0}"),
                None => "the trash takes its volume once the other finalizers have gone".to_owned(),
            },
        );
        self.operator(node, is_its_turn);
        if is_its_turn {
            self.advice.suggest(
                Advice::Wait,
                format!("wait for unmoor's operator. `unmoor status` shows what it cannot read. To see a write that fails: kubectl events --for pvc/{name} -n {namespace}"),
            );
            self.advice.resort_to(format!("to do without the operator, {by_hand}"));
        }
    }
}
