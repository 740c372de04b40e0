# This file has been linted, and never built. See docs/releasing.md.

# The tools in the image are this Debian release's, the one that the tests run on.
FROM rust:1.95-bookworm AS build
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        e2fsprogs jq lvm2 mount util-linux xfsprogs \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN cargo xtask image

# The files are those of that image's one layer, so the two cannot drift apart.
WORKDIR /image
RUN archive=/source/target/release/unmoor-image.tar \
    && layer=$(tar -xOf "$archive" manifest.json | jq --exit-status --raw-output '.[0].Layers[0]') \
    && tar -xOf "$archive" "$layer" | tar -xf - \
    && ls usr/bin/{blkid,lvm,mkfs.ext4,mkfs.xfs,mount,umount,wipefs}

FROM scratch
COPY --from=build /image/ /
ENV PATH=/usr/bin
USER 65532:65532
# Fails the build if a library is missing, or this user cannot read it.
RUN ["/usr/bin/unmoor", "--version"]
ENTRYPOINT ["/usr/bin/unmoor"]
