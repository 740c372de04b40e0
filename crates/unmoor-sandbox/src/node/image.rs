//! Packs the machine's static busybox as an image, so that pods need no registry.

use std::path::Path;
use std::{fs, io};

use serde_json::json;

use crate::image::Layer;
use crate::{Error, tool};

pub(super) const NAME: &str = "localhost/busybox:sandbox";

pub(super) fn write(path: &Path) -> Result<(), Error> {
    let applets = tool::output(tool::command("busybox").arg("--list"))?;
    image(&applets).and_then(|bytes| fs::write(path, bytes)).map_err(Error::file("write", path))
}

fn image(applets: &str) -> io::Result<Vec<u8>> {
    let mut layer = Layer::new();
    layer.folder("bin", 0o755)?;
    layer.folder("tmp", 0o1777)?;
    layer.file("bin/busybox", &fs::read(tool::path("busybox"))?)?;
    for applet in applets.lines().filter(|&applet| applet != "busybox") {
        layer.link(&format!("bin/{applet}"), "busybox")?;
    }
    // The image is also each pod's pause container.
    layer.into_image(NAME, json!({"Cmd": ["sleep", "365d"], "Env": ["PATH=/bin"]}))
}
