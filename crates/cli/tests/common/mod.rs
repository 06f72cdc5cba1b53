//! Runs the real command in a scratch folder that holds the tiny fixture model as `tiny.safetensors`.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("tiny.safetensors", include_bytes!("../../../../tests/fixtures/format-1.safetensors"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_undertone"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> (bool, String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (status.success(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let (success, stdout, stderr) = self.run(arguments);
        assert!(success, "{arguments}: {stderr}");
        stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Vec<Value> {
        self.ok(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Checks that a command fails, and that its message holds some text.
    #[track_caller]
    pub fn fails(&self, arguments: &str, message: &str) {
        let (success, _, stderr) = self.run(arguments);
        assert!(!success && stderr.contains(message) && !stderr.contains("panicked"), "{arguments}: {stderr}");
    }
}
