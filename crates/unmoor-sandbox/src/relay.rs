//! Carries connections from a private network namespace to the host's loopback.

use std::fs::File;
use std::net::{self, Ipv4Addr};
use std::os::fd::AsFd;
use std::{io, thread};

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

use crate::Error;

/// It has a thread of its own, so it works while the test's runtime is blocked. Dropping it closes
/// every connection.
pub(crate) struct Relay(mpsc::UnboundedSender<(net::TcpListener, u16)>);

impl Relay {
    pub(crate) fn start() -> Relay {
        let (sender, mut routes) = mpsc::unbounded_channel();
        thread::spawn(move || -> io::Result<()> {
            tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
                while let Some((listener, port)) = routes.recv().await {
                    tokio::spawn(serve(TcpListener::from_std(listener)?, port));
                }
                Ok(())
            })
        });
        Relay(sender)
    }

    /// Leads from `address` in the network namespace of the process `pid` to `port` on our loopback.
    pub(crate) fn add(&self, pid: u32, address: (Ipv4Addr, u16), port: u16) -> Result<(), Error> {
        // A socket stays in the namespace where it was made, so one short-lived thread has to go there.
        let listen = move || {
            let namespace = File::open(format!("/proc/{pid}/ns/net"))?;
            move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network))?;
            let listener = net::TcpListener::bind(address)?;
            listener.set_nonblocking(true).map(|()| listener)
        };
        let listener = thread::spawn(listen).join().expect("it does not panic");
        let send =
            |listener| self.0.send((listener, port)).map_err(|_| io::Error::other("the relay has ended"));
        listener
            .and_then(send)
            .map_err(Error::io(format!("listen on {}:{} in the namespace", address.0, address.1)))
    }
}

async fn serve(listener: TcpListener, port: u16) {
    while let Ok((client, _)) = listener.accept().await {
        tokio::spawn(carry(client, port));
    }
}

async fn carry(mut client: TcpStream, port: u16) -> io::Result<()> {
    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
}
