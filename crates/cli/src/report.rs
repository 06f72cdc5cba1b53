//! Scores as text for people.

use comfy_table::{CellAlignment, Table, presets};
use undertone_train::scoring::eval::{Report, TaskReport};
use undertone_train::scoring::metrics::{F1, Scores};
use undertone_train::{Outcome, Trial, Variant};

use crate::terminal::printable;

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Names on the left, numbers on the right.
fn table(rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .add_rows(rows.map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

/// The written file's dev scores, with the accuracy of its float weights.
pub fn dev_table(Outcome { exported, float, .. }: &Outcome) -> String {
    let header = ["dev", "count", "accuracy", "majority baseline", "macro-F1", "calibration error", "float accuracy"];
    let header = header.map(String::from).into();
    let rows = exported.iter().map(|(name, scores)| {
        // Of a language that the file leaves out, only the float weights have scored every row.
        let float = float.iter().find(|(other, float)| other == name && float.count == scores.count);
        let [accuracy, majority, f1] = [scores.accuracy, scores.majority, scores.macro_f1].map(percent);
        let cells = [
            name.clone(),
            scores.count.to_string(),
            accuracy,
            majority,
            f1,
            format!("{:.3}", scores.calibration_error),
        ];
        cells.into_iter().chain(float.map(|(_, float)| percent(float.accuracy))).collect()
    });
    table([header].into_iter().chain(rows))
}

/// One variant of a study: the mean and standard deviation of its scores over the seeds.
pub fn variant_table(Variant { name, trials }: &Variant) -> String {
    let spread = |values: Vec<f64>| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let variance =
            values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64;
        format!("{:.1} ± {:.1}", 100.0 * mean, 100.0 * variance.sqrt())
    };
    let mut rows =
        vec![[&format!("{name}, {} seeds", trials.len()), "accuracy", "macro-F1"].map(String::from).to_vec()];
    type Split = fn(&Trial) -> &[(String, Scores)];
    for (split, scores) in [("dev", (|trial| &trial.dev) as Split), ("test", |trial| &trial.test)] {
        for (index, (set, _)) in trials.first().into_iter().flat_map(scores).enumerate() {
            let column =
                |value: fn(&Scores) -> f64| spread(trials.iter().map(|trial| value(&scores(trial)[index].1)).collect());
            rows.push(vec![
                format!("{split}: {set}"),
                column(|scores| scores.accuracy),
                column(|scores| scores.macro_f1),
            ]);
        }
    }
    table(rows.into_iter()) + "\n"
}

pub fn eval_text(report: &Report) -> String {
    let spans = [("Finding terms", report.terms), ("Finding opinion words", report.opinions)].into_iter().filter_map(
        |(name, f1)| {
            let F1 { precision, recall, f1, support } = f1?;
            Some(format!(
                "{name}: F1 {} (precision {}, recall {}) on {support} exact spans",
                percent(f1),
                percent(precision),
                percent(recall)
            ))
        },
    );
    [&report.main].into_iter().chain(&report.more).map(task_text).chain(spans).collect::<Vec<_>>().join("\n\n")
}

fn task_text(TaskReport { task, scores, baseline }: &TaskReport) -> String {
    let [accuracy, low, high, majority, f1] =
        [scores.accuracy, scores.interval[0], scores.interval[1], scores.majority, scores.macro_f1].map(percent);
    let header = ["", "precision", "recall", "F1", "count"].map(String::from).into_iter();
    let header = header.chain(scores.labels.iter().map(|label| format!("as {label}"))).collect();
    let rows =
        scores.labels.iter().zip(&scores.classes).zip(&scores.confusion).filter(|((_, class), _)| class.support > 0);
    let rows = rows.map(|((label, class), counts)| {
        let shares = [class.precision, class.recall, class.f1].map(percent);
        [label.clone()]
            .into_iter()
            .chain(shares)
            .chain([&class.support].into_iter().chain(counts).map(usize::to_string))
            .collect()
    });
    let mut text = format!(
        "{}, {} answers\nAccuracy {accuracy} (95% interval {low} to {high}); majority baseline {majority}\n\
         Macro-F1 {f1}; calibration error {:.3}\n\nScores by label, and the confusion matrix:\n{}",
        task.name(),
        scores.count,
        scores.calibration_error,
        table([header].into_iter().chain(rows)),
    );
    if let Some(other) = baseline {
        let [difference, low, high] =
            [other.difference, other.interval[0], other.interval[1]].map(|share| format!("{:+.1}", 100.0 * share));
        text += &format!(
            "\n\nBaseline {}; difference {difference} points (95% interval {low} to {high})\n\
             {} rows won and {} lost; McNemar's p = {:.3}",
            percent(other.accuracy),
            other.wins,
            other.losses,
            other.p_value,
        );
    }
    text
}
