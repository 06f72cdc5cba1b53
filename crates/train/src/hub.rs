//! Downloads from the Hugging Face hub into the user's cache folder.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ureq::tls::{RootCerts, TlsConfig};

use crate::atomic;

/// The folder that holds the files of `name` or `name@revision`, which are downloaded on first use. `HF_ENDPOINT` and
/// `HF_TOKEN` apply.
pub(crate) fn fetch(source: &str, files: &[&str]) -> Result<PathBuf> {
    let (name, revision) = source.split_once('@').unwrap_or((source, "main"));
    let plain = |part: &str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let is_name =
        name.split('/').count() <= 2 && name.split('/').chain([revision]).all(plain) && !name.ends_with(".safetensors");
    ensure!(is_name, "{name} is no file or folder, and not a hub name such as google-bert/bert-base-uncased");
    let folder =
        dirs::cache_dir().context("there is no cache folder to download into")?.join("undertone/hub").join(source);
    let endpoint = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let agent = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_connect(Some(std::time::Duration::from_secs(30)))
        .build()
        .new_agent();
    for file in files.iter().filter(|file| !folder.join(file).exists()) {
        let url = format!("{endpoint}/{name}/resolve/{revision}/{file}");
        eprintln!("Downloading {url}");
        let mut request = agent.get(&url);
        if let Ok(token) = std::env::var("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let response = request
            .call()
            .with_context(|| format!("{name} is no file or folder here, and {url} could not be downloaded"))?;
        atomic::write(&folder.join(file), |out| {
            Ok(std::io::copy(&mut response.into_body().into_reader(), out).map(drop)?)
        })?;
    }
    Ok(folder)
}
