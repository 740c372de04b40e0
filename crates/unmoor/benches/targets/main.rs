//! Measures the speed and memory targets on a real control plane. Run by `cargo xtask bench`.

mod auditing;
mod children;
mod copying;
mod diffing;
mod explaining;
mod growth;
mod guards;
mod jobs;
mod replacing;
mod responsiveness;
mod rig;
mod scale;
mod volumes;
mod workflows;

use anyhow::{Result, bail};

const NAMES: [&str; 19] = [
    "children",
    "latency",
    "idle",
    "wide",
    "crowded",
    "scale",
    "growth",
    "unthrottled",
    "throttled",
    "volumes",
    "copying",
    "workflows",
    "nodes",
    "slurm",
    "explaining",
    "auditing",
    "diffing",
    "guards",
    "replacing",
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let Some(unknown) = chosen.iter().find(|name| !NAMES.contains(&name.as_str())) {
        bail!("there is no benchmark {unknown}; there are: {}", NAMES.join(", "));
    }
    for name in
        NAMES.into_iter().filter(|name| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name))
    {
        println!("\n{name}");
        match name {
            "children" => children::against_the_floor().await?,
            "unthrottled" => children::unthrottled().await?,
            "latency" => responsiveness::latency().await?,
            "copying" => copying::beside_other_tools()?,
            "explaining" => explaining::run().await?,
            "auditing" => auditing::run().await?,
            "diffing" => diffing::run().await?,
            "growth" => growth::run().await?,
            "guards" => guards::run().await?,
            "replacing" => replacing::run().await?,
            "idle" => responsiveness::idle().await?,
            "volumes" => volumes::run().await?,
            "workflows" => workflows::run().await?,
            "nodes" => jobs::many_nodes().await?,
            "slurm" => jobs::slurm_start().await?,
            "wide" => children::wide().await?,
            "crowded" => scale::crowded().await?,
            "scale" => scale::growth().await?,
            _ => children::throttled().await?,
        }
    }
    Ok(())
}
