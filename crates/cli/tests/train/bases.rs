//! Starting from a Hugging Face folder, and from a stand-in for the hub on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::common::Folder;
use crate::{bytes, reviews, spec, write_base};

fn with_base() -> Folder {
    let folder = Folder::new();
    write_base(&folder);
    folder.write("rows.csv", reviews("text,label", |noun, _| (noun == "tea").to_string()).replace("soup", "room"));
    folder
}

#[test]
fn the_pieces_that_are_kept_do_not_tell_which_words_the_rows_had() {
    let folder = with_base();
    folder.write("other.csv", reviews("text,label", |noun, _| (noun == "tea").to_string()).replace("staff", "poor"));
    folder.write("more.txt", "soup\n");
    for (flag, kept) in [("", [true, true, true]), (" --vocabulary-from more.txt", [false, true, false])] {
        let [one, other] = ["rows.csv", "other.csv"].map(|rows| {
            folder.ok(&format!("train {rows} --from base --epochs 4 -o mine.safetensors{flag}"));
            spec(&folder, "mine.safetensors").vocabulary
        });
        assert_eq!(one, other);
        assert_eq!(["tea", "soup", "poor"].map(|piece| one.pieces.contains(&piece.into())), kept);
    }
}

/// What the stand-in answers for the weights.
#[derive(Clone, Copy)]
enum Weights {
    Whole,
    LoginPage,
    Stalled,
}

#[derive(Clone)]
struct Hub {
    folder: Arc<Folder>,
    address: String,
    weights: Arc<Mutex<Weights>>,
    /// The paths that were requested.
    asked: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    fn start(weights: Weights) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let hub =
            Self { folder: with_base().into(), address, weights: Mutex::new(weights).into(), asked: Arc::default() };
        let (folder, weights, asked) = (Arc::downgrade(&hub.folder), hub.weights.clone(), hub.asked.clone());
        std::thread::spawn(move || {
            // A stalled connection stays open in this list.
            let mut open = Vec::new();
            for (stream, folder) in listener.incoming().flatten().map_while(|it| Some((it, folder.upgrade()?))) {
                open.extend(answer(stream, &folder, *weights.lock().unwrap(), &asked));
            }
        });
        hub
    }

    /// Whether training from the hub succeeds, and what it says.
    fn train(&self, source: &str) -> (bool, String) {
        let mut command =
            self.folder.command(&format!("train rows.csv --from {source} --epochs 1 -o mine.safetensors"));
        command.env("HF_ENDPOINT", &self.address).env("HF_HUB_CACHE", self.folder.path("cache"));
        let output = command.env("HF_HUB_DOWNLOAD_TIMEOUT", "5").env("NO_PROXY", "127.0.0.1").output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    }
}

/// Returns the connection if it is to stall.
fn answer(mut stream: TcpStream, folder: &Folder, weights: Weights, asked: &Mutex<Vec<String>>) -> Option<TcpStream> {
    let request: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let (method, path) = request.first()?.rsplit_once(' ')?.0.split_once(' ')?;
    asked.lock().unwrap().push(path.into());
    let name = path.rsplit('/').next()?;
    let weights = if name == "model.safetensors" { weights } else { Weights::Whole };
    let body = match weights {
        Weights::LoginPage => b"<!doctype html><title>Sign in</title>".to_vec(),
        _ => bytes(folder, &format!("base/{name}")),
    };
    let (length, commit) = (body.len(), "a".repeat(40));
    let headers =
        format!("Content-Length: {length}\r\nETag: \"{name}\"\r\nX-Repo-Commit: {commit}\r\nConnection: close");
    write!(stream, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n").ok()?;
    let stalls = matches!(weights, Weights::Stalled) && method == "GET";
    stream
        .write_all(
            &body[..if method == "HEAD" {
                0
            } else if stalls {
                100
            } else {
                length
            }],
        )
        .ok()?;
    stalls.then_some(stream)
}

#[test]
fn a_web_page_is_not_kept_as_the_model_and_a_good_download_is_kept() {
    let hub = Hub::start(Weights::LoginPage);
    let (success, said) = hub.train("org/tiny@v2");
    assert!(!success && said.contains("HTML page in place of model.safetensors"), "{said}");
    *hub.weights.lock().unwrap() = Weights::Whole;
    let (success, said) = hub.train("org/tiny@v2");
    assert!(success && said.contains("Downloading model.safetensors"), "{said}");
    assert!(hub.asked.lock().unwrap().drain(..).all(|path| path.starts_with("/org/tiny/resolve/v2/")));
    assert!(hub.train("org/tiny@v2").0 && hub.asked.lock().unwrap().is_empty());
}

#[test]
fn a_stalled_download_ends_with_a_message() {
    let (success, said) = Hub::start(Weights::Stalled).train("org/tiny");
    assert!(!success && said.contains("stalled"), "{said}");
}

#[test]
fn a_base_of_another_kind_is_refused_before_its_weights_are_fetched() {
    let hub = Hub::start(Weights::Whole);
    hub.folder.write("base/config.json", r#"{ "model_type": "llama" }"#);
    let (success, said) = hub.train("org/tiny");
    assert!(!success && said.contains("llama"), "{said}");
    assert!(hub.asked.lock().unwrap().iter().all(|path| path.ends_with("config.json")));
}
