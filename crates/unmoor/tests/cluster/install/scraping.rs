//! The metrics of real pods.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::*;

/// For an installation whose worker has made one copy of six bytes.
pub async fn each_component_answers(person: &Person, home: &str) {
    assert_says(scrape(person, home, "operator").await, "unmoor_leader ");
    assert_says(scrape(person, home, "agent").await, r#"unmoor_agent_free_bytes{source="files""#);
    let of_worker = scrape(person, home, "mover").await;
    assert_says(&of_worker, "unmoor_worker_copied_bytes_total 6\n");
    assert_says(&of_worker, r#"unmoor_worker_movements_total{result="Success"} 1"#);
}

/// Finds a pod and its port by the component's Service, as Prometheus does, and asks from that pod's network.
async fn scrape(person: &Person, home: &str, component: &str) -> String {
    let service = person.now(&object("v1", "Service", home, &format!("unmoor-{component}"))).await;
    let selector = service["spec"]["selector"].as_object().unwrap().iter();
    let labels = Vec::from_iter(selector.map(|(key, value)| format!("{key}={}", value.as_str().unwrap())));
    let pods = person.admin.list(&pod(home, "", &[]), &labels.join(",")).await.unwrap();
    let pod = pods.iter().find(|pod| pod["metadata"]["deletionTimestamp"].is_null()).unwrap();
    let port = &pod["spec"]["containers"][0]["ports"][0];
    assert_eq!(port["name"], service["spec"]["ports"][0]["targetPort"]);

    let is_it =
        |folder: &PathBuf| fs::read_to_string(folder.join("environ")).is_ok_and(|all| all.contains(uid(pod)));
    let process = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).find(is_it).unwrap();
    let mut wget = Command::new("nsenter");
    wget.arg(format!("--net={}/ns/net", process.display())).args(["busybox", "wget", "-Y", "off", "-qO-"]);
    succeeds(wget.arg(format!("http://127.0.0.1:{}/metrics", port["containerPort"])).output().unwrap())
}
