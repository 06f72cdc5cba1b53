//! A report as text for people.

use comfy_table::{CellAlignment, Table, presets};
use undertone_report::{Grain, Quote, Report, Theme, Topic, Trend};

use crate::terminal::printable;

/// How much is shown. JSON has all.
const QUOTES: usize = 3;
const PRAISED: usize = 5;
const GROUPS: usize = 15;
const PERIODS: usize = 36;
const STRAYS: usize = 5;
const CHARACTERS: usize = 160;
/// The length of the longest bar.
const BAR: usize = 20;

/// `place` says where a row of the report stands in its file.
pub fn show(report: &Report, place: impl Fn(usize) -> String) -> String {
    // Themes, topics and praise share one scale.
    let sizes = report.themes.iter().chain(&report.praise).map(|it| it.rows.len());
    let largest = sizes.chain(report.topics.iter().map(|it| it.complaints.rows.len())).max().unwrap_or(0);
    let entry = |rows: usize, name: String, quotes: &[Quote], most_quotes| {
        let bar = "█".repeat((BAR * rows).div_ceil(largest.max(1)));
        let quote = |it: &Quote| format!("\n{:indent$}{}“{}”", "", place(it.row), cut(&it.text), indent = BAR + 12);
        format!("{rows:>6}  {bar:BAR$}  {name}{}", quotes.iter().take(most_quotes).map(quote).collect::<String>())
    };
    let theme = |it: &Theme, quotes| entry(it.rows.len(), cut(&it.name) + mark(it.trend, it.new), &it.quotes, quotes);
    let other = (!report.other.is_empty()).then(|| format!("{:>6}  {:BAR$}  (other)", report.other.len(), ""));
    let topics = report.topics.iter().map(|Topic { complaints: it, mentions, .. }| {
        let name = format!("{}, of {mentions} mentions{}", cut(&it.name), mark(it.trend, it.new));
        entry(it.rows.len(), name, &it.quotes, QUOTES)
    });
    let strays = report.stray_dates.iter().map(|it| format!("  {}{}", place(it.row), it.date)).take(STRAYS);
    let sections = [
        overview(report),
        section("Complaints by theme", report.themes.iter().map(|it| theme(it, QUOTES)).chain(other)),
        section("Complaints by topic", topics),
        section("Praise", report.praise.iter().take(PRAISED).map(|it| theme(it, 1))),
        groups(report),
        periods(report),
        section(&format!("Stray dates, set aside: {}", report.stray_dates.len()), strays),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Empty without lines.
fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.map(|line| format!("\n{line}")).collect();
    if lines.is_empty() { lines } else { format!("{title}{lines}") }
}

/// A user's text, safe for a terminal and not too long.
fn cut(text: &str) -> String {
    printable(text).chars().take(CHARACTERS).chain(text.chars().nth(CHARACTERS).map(|_| '…')).collect()
}

fn mark(trend: Trend, new: bool) -> &'static str {
    match trend {
        _ if new => "  [new]",
        Trend::Worse => "  [worse]",
        Trend::Better => "  [better]",
        Trend::Steady | Trend::Unclear => "",
    }
}

fn share(part: usize, whole: usize) -> String {
    if whole == 0 { "-".into() } else { format!("{:.0}%", 100.0 * part as f64 / whole as f64) }
}

fn overview(report: &Report) -> String {
    let Report { reviews, complaints, .. } = *report;
    let mut lines = vec![format!("Complaints: {complaints} of {reviews} reviews ({})", share(complaints, reviews))];
    if report.unread > 0 {
        lines.push(format!("Not read: {} of {} rows", report.unread, report.rows.len()));
    }
    let list = |names: Vec<&String>| names.iter().map(|it| format!("“{}”", cut(it))).collect::<Vec<_>>().join(", ");
    if let Some(headline) = &report.headline {
        let (tie, each) = if headline.tie { ("a tie of ", " each") } else { ("", "") };
        let names = list(headline.about.iter().map(|it| &it.name).collect());
        lines.push(format!("Largest complaint: {tie}{names} ({}{each})", headline.complaints));
    }
    let trend = match report.trend {
        Trend::Worse => "worse",
        Trend::Better => "better",
        Trend::Steady => "steady",
        Trend::Unclear if report.grain.is_none() => "unclear, without dates",
        Trend::Unclear => "unclear",
    };
    lines.push(format!("Trend: {trend}"));
    let subjects = report.themes.iter().chain(report.topics.iter().map(|topic| &topic.complaints));
    let rising = |new| subjects.clone().filter(move |it| it.trend == Trend::Worse && it.new == new).map(|it| &it.name);
    let alarms: [(_, Vec<_>); 3] = [
        ("New", rising(true).collect()),
        ("Rising", rising(false).collect()),
        ("Getting worse", report.groups.iter().filter(|it| it.trend == Trend::Worse).map(|it| &it.name).collect()),
    ];
    let raised = alarms.into_iter().filter(|(_, names)| !names.is_empty());
    lines.extend(raised.map(|(title, names)| format!("{title}: {}", list(names))));
    lines.join("\n")
}

/// One line of a table of shares.
struct Shares {
    name: String,
    reviews: usize,
    complaints: usize,
}

/// Empty without lines. `all` counts those that are not shown too.
fn table_of_shares(title: &str, shown: Vec<Shares>, all: usize) -> String {
    if shown.is_empty() {
        return String::new();
    }
    let more =
        if all > shown.len() { format!("\n and {} more in --format json", all - shown.len()) } else { "".into() };
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_row([title, "reviews", "complaints", "share"]);
    for Shares { name, reviews, complaints } in shown {
        table.add_row([name, reviews.to_string(), complaints.to_string(), share(complaints, reviews)]);
    }
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt() + &more
}

fn groups(Report { groups, .. }: &Report) -> String {
    let shown = groups.iter().take(GROUPS).map(|it| Shares {
        name: cut(&it.name) + mark(it.trend, false),
        reviews: it.reviews,
        complaints: it.complaints,
    });
    table_of_shares("Group", shown.collect(), groups.len())
}

fn periods(Report { periods, grain, .. }: &Report) -> String {
    let title = match grain {
        Some(Grain::Day) | None => "Day",
        Some(Grain::Week) => "Week from",
        Some(Grain::Month) => "Month from",
    };
    let latest = &periods[periods.len().saturating_sub(PERIODS)..];
    let shown =
        latest.iter().map(|it| Shares { name: it.start.clone(), reviews: it.reviews, complaints: it.complaints });
    table_of_shares(title, shown.collect(), periods.len())
}
