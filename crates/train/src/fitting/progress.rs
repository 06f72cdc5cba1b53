//! Shows a run's loss and time left: as a bar on a terminal, and as a line now and then elsewhere.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::messages::tell;
use crate::scoring::metrics::Scores;

const LINE_EVERY: Duration = Duration::from_secs(30);

pub(crate) struct Progress {
    bar: ProgressBar,
    started: Instant,
    printed: Instant,
    first: usize,
    steps: usize,
    tokens: usize,
    /// A running mean.
    loss: Option<f32>,
}

impl Progress {
    pub fn new(first: usize, steps: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(steps as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, started: Instant::now(), printed: Instant::now(), first, steps, tokens: 0, loss: None }
    }

    pub fn step(&mut self, done: usize, loss: f32, tokens: usize) {
        let loss =
            *self.loss.insert(self.loss.map_or(loss, |mean| mean + (loss - mean) / (done - self.first).min(50) as f32));
        self.tokens += tokens;
        let elapsed = self.started.elapsed();
        let left = HumanDuration(elapsed.mul_f64((self.steps - done) as f64 / (done - self.first) as f64));
        let message = format!(
            "step {done}/{}, loss {loss:.3}, {:.0} tokens/s, {left} left",
            self.steps,
            self.tokens as f64 / elapsed.as_secs_f64()
        );
        if self.bar.is_hidden() && (self.printed.elapsed() > LINE_EVERY || done == self.first + 1) {
            self.printed = Instant::now();
            tell(&message);
        }
        self.bar.set_position(done as u64);
        self.bar.set_message(message);
    }

    pub fn note(&self, note: &str) {
        self.bar.suspend(|| tell(note));
    }

    pub fn epoch(&self, epoch: usize, loss: f32, scores: &[(String, Scores)]) {
        let separator = if scores.len() > 1 { "\n  " } else { "; " };
        let scores: String =
            scores.iter().map(|(name, scores)| format!("{separator}{name}: {:.1}%", 100.0 * scores.accuracy)).collect();
        self.note(&format!("Epoch {epoch}: dev loss {loss:.3}{scores}"));
    }
}
