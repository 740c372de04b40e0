//! Gives a prepared device its PersistentVolume.

use serde_json::{Value, json};
use unmoor_api::names::{
    DATA_ANNOTATION, DATA_LABEL, DRIVER, OWNER_UID_LABEL, PUBLISHED_ANNOTATION, VOLUME_FINALIZER,
};
use unmoor_api::{Finding, ReadyDevice, Reason, Size, VolumeMode};
use unmoor_core::sequence::Work;
use unmoor_core::{ANY_FILE_SYSTEM, Action, Look, Object, Seen, Users, View, finding, kinds};

use super::host::{HOSTNAME, host_label};
use super::{Volume, growth, node, reclaim, upkeep};

/// What is to be done for a volume that is not being deleted. `published` has its name.
pub fn work(volume: &Volume, published: Option<&Object>, view: &View) -> Work {
    let ours = published.filter(|published| volume.is_behind(published));
    let mut work = match reclaim::end_of_provisioned(volume, ours, view) {
        Ok(Some(delete)) => return Work::doing([delete]),
        Ok(None) => Work::default(),
        Err(unknown) => Work::waiting(unknown),
    };
    work.waiting_for.extend(node::wait_for_agent(volume, view));
    work.add(
        ours.map_or(Ok(None), |ours| upkeep::next(volume, ours, view))
            .map_or_else(Work::waiting, Work::doing),
    );
    let growing = ours.filter(|_| work.actions.is_empty()).and_then(|ours| growth::next(volume, ours, view));
    let Some(device) = volume.device() else {
        work.actions.extend(growing);
        return work;
    };
    // Without the marks it stays a trial, whose deletion keeps the data by default.
    if published.is_none() && volume.has_earlier_data() && volume.named_claim().is_none() {
        work.waiting_for.push(no_claim_named(volume));
        return work;
    }
    let marks = hold(volume, device, ours);
    match published {
        Some(other) if ours.is_none() => {
            let message = "exists and is not this volume's; delete it, or use another name";
            work.waiting_for.insert(0, finding::about(Reason::NameTaken, other, message));
            work.actions.extend(reclaim::stray(other, view));
        }
        None if marks.is_none() => match manifest(volume, device, view) {
            Ok(manifest) => work.actions.push(Action::create_from(&kinds::VOLUME, manifest)),
            Err(trouble) => work.waiting_for.insert(0, *trouble),
        },
        _ => work.actions.extend(marks.or(growing)),
    }
    work
}

fn no_claim_named(volume: &Volume) -> Finding {
    let message = format!(
        "has data from before it was created, which goes only to a claim that it names: kubectl patch localvolume/{} --type=merge \
         -p '{{\"spec\":{{\"claimRef\":{{\"namespace\":\"NAMESPACE\",\"name\":\"CLAIM\"}}}}}}'",
        volume.object.name()
    );
    finding::about(Reason::NoClaimNamed, volume.object, message)
}

/// What must have stuck on the LocalVolume before a PersistentVolume may lead to its data.
pub fn hold(volume: &Volume, device: &ReadyDevice, published: Option<&Object>) -> Option<Action> {
    let (object, uuid) = (volume.object, device.uuid.as_str());
    if let Some(finalizer) = Action::set_finalizer(object, VOLUME_FINALIZER, true) {
        Some(finalizer.and_annotate(DATA_ANNOTATION, uuid))
    } else if volume.facts.data.as_deref() != Some(uuid) {
        Some(Action::annotate(object, DATA_ANNOTATION, uuid))
    } else {
        // Should the PersistentVolume be lost, the next one must not offer this claim's data to any other.
        let facts = published?.volume()?;
        let was_bound = facts.phase == "Bound" || facts.has_lost_claim();
        let seen = volume
            .provisioned_for()
            .map(|_| "true")
            .map(String::from)
            .or(was_bound.then(|| facts.claim_id()))?;
        (volume.facts.published.as_ref() != Some(&seen))
            .then(|| Action::annotate(object, PUBLISHED_ANNOTATION, seen.as_str()))
    }
}

fn manifest(volume: &Volume, device: &ReadyDevice, view: &View) -> Seen<Value> {
    if volume.has_earlier_data()
        && let Some(claim) =
            Users::check_data(volume.object, volume.uuids(), view)?.err().and_then(|mut all| all.pop())
    {
        return Err(claim.into());
    }
    let (spec, name) = (volume.spec, volume.object.name());
    let class = view.get(&kinds::CLASS, "", &spec.storage_class_name, Look::Cached)?;
    let class = class.as_ref().and_then(|class| class.class()).ok_or_else(|| {
        let message = "does not exist; create it".to_owned();
        finding::named(Reason::InvalidClass, &kinds::CLASS, "", &spec.storage_class_name, message)
    })?;
    let host = host_label(&spec.node_name, view)?;

    let template = spec.template.clone().unwrap_or_default();
    let [mut labels, mut annotations] = ["labels", "annotations"].map(|field| {
        template.metadata.get(field).filter(|map| map.is_object()).cloned().unwrap_or(json!({}))
    });
    (labels[DATA_LABEL], labels[OWNER_UID_LABEL]) = (json!(device.uuid), json!(volume.object.uid));
    let mut body = Value::Object(template.spec);
    body["capacity"] = json!({"storage": Size::of(device.bytes.unsigned_abs())});
    body["accessModes"] = json!(["ReadWriteOnce"]);
    body["volumeMode"] = json!(spec.mode);
    body["storageClassName"] = json!(spec.storage_class_name);
    body["persistentVolumeReclaimPolicy"] = json!("Retain");
    body["local"] = json!({"path": device.path});
    let on_host = json!({"key": HOSTNAME, "operator": "In", "values": [host]});
    body["nodeAffinity"] = json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [on_host]}]}});
    if spec.mode == VolumeMode::Filesystem {
        body["local"]["fsType"] = json!(ANY_FILE_SYSTEM);
        if class.mount_options.is_array() {
            body["mountOptions"] = class.mount_options.clone();
        }
    }
    if let Some((namespace, claim_name)) = volume.named_claim() {
        let claim = view.get(&kinds::CLAIM, namespace, claim_name, Look::Live)?;
        let restored = claim.as_ref().filter(|claim| claim.bound_volume() == Some(name));
        let provisioned_for = volume.provisioned_for().map(|(_, uid)| uid);
        let uid = restored.map(|claim| &*claim.uid).or(provisioned_for).or(body["claimRef"]["uid"].as_str());
        body["claimRef"] = json!({
            "apiVersion": "v1", "kind": "PersistentVolumeClaim", "namespace": namespace, "name": claim_name, "uid": uid,
        });
        if provisioned_for.is_some() {
            annotations["pv.kubernetes.io/provisioned-by"] =
                json!(if class.is_ours() { &class.provisioner } else { DRIVER });
            let request = claim.as_ref().and_then(|claim| claim.claim()?.request.as_ref());
            body["accessModes"] =
                request.map_or(body["accessModes"].clone(), |asked| json!(asked.access_modes));
            // An earlier PersistentVolume may have been set to Retain, which nothing remembers.
            if !class.retains && !reclaim::was_ever_published(volume) && restored.is_none() {
                body["persistentVolumeReclaimPolicy"] = json!("Delete");
            }
        }
    }
    let metadata =
        json!({"name": name, "labels": labels, "annotations": annotations, "finalizers": [VOLUME_FINALIZER]});
    Ok(json!({"metadata": metadata, "spec": body}))
}
