//! Proxies and an OIDC issuer on loopback. A proxy leads to the sandbox, whatever it is asked for.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::lab::SECRET;
use crate::cluster::{Value, json};

pub struct Servers {
    /// Speaks HTTP and SOCKS5, each with or without TLS. As a proxy it wants the login `me:@SECRET`.
    pub port: u16,
    pub refusing: u16,
    pub silent: u16,
    state: Arc<State>,
    _held: (TcpSocket, TcpListener),
}

struct State {
    port: u16,
    api_server: u16,
    id_token: String,
    spent: Mutex<HashSet<String>>,
    way: Mutex<&'static str>,
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

impl Servers {
    /// Borrows the certificate of the API server in `sandbox`.
    pub async fn start(sandbox: &Path, api_server: u16, id_token: &str) -> Servers {
        let certificate = CertificateDer::from_pem_file(sandbox.join("kube-apiserver.crt")).unwrap();
        let key = PrivateKeyDer::from_pem_file(sandbox.join("kube-apiserver.key")).unwrap();
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, which loopback does not need")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key);
        let tls = TlsAcceptor::from(Arc::new(tls.unwrap()));

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let (spent, way) = Default::default();
        let state = Arc::new(State { port, api_server, id_token: id_token.to_owned(), spent, way });
        let shared = state.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(shared.clone().serve(stream, tls.clone()));
            }
        });
        // Bound, so that no other test gets the port, but not listening.
        let refusing = TcpSocket::new_v4().unwrap();
        refusing.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
        Servers {
            port,
            refusing: refusing.local_addr().unwrap().port(),
            silent: silent.local_addr().unwrap().port(),
            state,
            _held: (refusing, silent),
        }
    }

    /// The kind of proxy that was used since the last call, if any.
    pub fn take_way(&self) -> &'static str {
        std::mem::take(&mut self.state.way.lock().unwrap())
    }

    pub fn forget_spent_tokens(&self) {
        self.state.spent.lock().unwrap().clear();
    }
}

impl State {
    async fn serve(self: Arc<State>, mut stream: TcpStream, tls: TlsAcceptor) -> io::Result<()> {
        let mut first = [0];
        stream.peek(&mut first).await?;
        match first {
            [0x05] => self.socks(&mut stream).await,
            [0x16] => self.http(&mut tls.accept(stream).await?, " by https").await,
            _ => self.http(&mut stream, " by http").await,
        }
    }

    async fn socks(&self, stream: &mut impl Stream) -> io::Result<()> {
        stream.read_u8().await?;
        counted(stream).await?;
        stream.write_all(&[5, 2]).await?;
        stream.read_u8().await?;
        if (counted(stream).await?, counted(stream).await?) != ("me".into(), format!("@{SECRET}").into()) {
            return stream.write_all(&[1, 1]).await;
        }
        stream.write_all(&[1, 0]).await?;
        let request_for_ipv4 = &mut [0; 10];
        stream.read_exact(request_for_ipv4).await?;
        self.relay(stream, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0], " by socks5").await
    }

    async fn http(&self, stream: &mut impl Stream, way: &'static str) -> io::Result<()> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            head.push(stream.read_u8().await?.into());
        }
        let has_login = |login: String| head.contains(&BASE64_STANDARD.encode(login));
        let (status, body) = match head.split(' ').take(2).collect::<Vec<_>>()[..] {
            ["CONNECT", _] if has_login(format!("me:@{SECRET}")) => {
                return self.relay(stream, b"HTTP/1.1 200 OK\r\n\r\n", way).await;
            }
            ["CONNECT", _] => (407, json!({})),
            ["GET", "/.well-known/openid-configuration"] => {
                (200, json!({"token_endpoint": format!("https://127.0.0.1:{}/token", self.port)}))
            }
            ["POST", "/token"] => {
                let lower = head.to_lowercase();
                let length = lower.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
                let mut form = vec![0; length.parse().unwrap()];
                stream.read_exact(&mut form).await?;
                self.refresh(&String::from_utf8_lossy(&form), has_login(format!("private:{SECRET}")))
            }
            _ => (404, json!({})),
        };
        let body = body.to_string();
        let headers =
            format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        stream.write_all(format!("HTTP/1.1 {status} -\r\n{headers}\r\n\r\n{body}").as_bytes()).await?;
        stream.shutdown().await
    }

    /// Takes each refresh token once.
    fn refresh(&self, form: &str, has_login: bool) -> (u16, Value) {
        let token = form.split('&').find_map(|pair| pair.strip_prefix("refresh_token=")).unwrap();
        if !has_login && !form.contains("client_id=public") {
            (401, json!({"error": "invalid_client"}))
        } else if token.contains("revoked") || !self.spent.lock().unwrap().insert(token.to_owned()) {
            (400, json!({"error": "invalid_grant", "error_description": token}))
        } else {
            (
                200,
                json!({"access_token": "-", "id_token": self.id_token, "refresh_token": format!("{token}-next")}),
            )
        }
    }

    async fn relay(&self, stream: &mut impl Stream, consent: &[u8], way: &'static str) -> io::Result<()> {
        *self.way.lock().unwrap() = way;
        stream.write_all(consent).await?;
        let mut upstream = TcpStream::connect(("127.0.0.1", self.api_server)).await?;
        tokio::io::copy_bidirectional(stream, &mut upstream).await.map(drop)
    }
}

async fn counted(stream: &mut impl Stream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; stream.read_u8().await?.into()];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}
