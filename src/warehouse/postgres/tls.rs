//! TLS under each `sslmode`, with the meaning that it has for psql.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::settings::{Settings, own_file};

type Certificates = Vec<CertificateDer<'static>>;

#[derive(Debug)]
struct Verifier {
    /// `None` encrypts without asking who is at the other end.
    roots: Option<Certificates>,
    checks_name: bool,
    /// Only where nothing rests on the certificate may it be one that rustls cannot read, such as version 1.
    checks_signature: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

pub fn connector(settings: &Settings) -> Result<(SslMode, MakeRustlsConnect)> {
    let trusts_system = settings.get("sslrootcert") == Some("system");
    let name = settings.get("sslmode").unwrap_or(if trusts_system { "verify-full" } else { "prefer" });
    let is_socket = settings.get("host").is_some_and(|hosts| hosts.split(',').all(|it| it.starts_with('/')));
    let mode = match name {
        "disable" => SslMode::Disable,
        "allow" | "prefer" | "require" | "verify-ca" | "verify-full" if is_socket => SslMode::Disable,
        "allow" | "prefer" => SslMode::Prefer,
        "require" | "verify-ca" | "verify-full" => SslMode::Require,
        _ => bail!("sslmode is none of disable, allow, prefer, require, verify-ca and verify-full"),
    };
    ensure!(!trusts_system || name == "verify-full", "sslrootcert=system needs sslmode=verify-full");
    let roots = match file(settings, "sslrootcert", "root.crt") {
        _ if mode != SslMode::Require => None,
        _ if trusts_system => Some(rustls_native_certs::load_native_certs().certs),
        Some(path) => Some(certificates(&path)?),
        None if name == "require" => None,
        None => bail!("sslmode={name} needs a root certificate; set sslrootcert to its file, or to `system`"),
    };
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds far sooner than aws-lc")]
    let provider = Arc::new(ring::default_provider());
    let verifier = Verifier {
        checks_name: name == "verify-full",
        checks_signature: roots.is_some() || settings.get("channel_binding") == Some("require"),
        roots,
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match file(settings, "sslcert", "postgresql.crt").filter(|_| mode != SslMode::Disable) {
        Some(certificate) => {
            let path = file(settings, "sslkey", "postgresql.key").context("sslcert needs an sslkey too")?;
            // The parser's own error could quote a line of the key.
            let key = PrivateKeyDer::from_pem_file(&path).ok();
            let key = key
                .with_context(|| format!("cannot read {} as a PEM key with no passphrase", path.display()))?;
            builder.with_client_auth_cert(certificates(&certificate)?, key)?
        }
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok((mode, MakeRustlsConnect::new(config)))
}

/// The file that a setting names, or else the usual one if it is there.
fn file(settings: &Settings, key: &str, usual: &str) -> Option<PathBuf> {
    let usual = || Some(own_file(&format!(".postgresql/{usual}"), usual)).filter(|path| path.exists());
    settings.get(key).map(PathBuf::from).or_else(usual)
}

fn certificates(path: &Path) -> Result<Certificates> {
    let found: Option<Certificates> = CertificateDer::pem_file_iter(path).and_then(Iterator::collect).ok();
    found
        .filter(|it| !it.is_empty())
        .with_context(|| format!("cannot read {} as PEM certificates", path.display()))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let parsed = ParsedCertificate::try_from(certificate)?;
        // A self-signed certificate is often given as its own root, which makes no chain.
        if !roots.contains(certificate) {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &store,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.if_it_matters(verify_tls12_signature(message, certificate, signed, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.if_it_matters(verify_tls13_signature(message, certificate, signed, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    fn if_it_matters(
        &self,
        verdict: Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.checks_signature { verdict } else { Ok(HandshakeSignatureValid::assertion()) }
    }
}
