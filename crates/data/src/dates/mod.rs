//! Reads a column of dates. A date counts as written: time zones are not converted.

mod spelling;

use chrono::Datelike;
pub use chrono::NaiveDate as Date;

use spelling::Reading;

/// The order of the numbers in a date such as `03/04/25`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Day, month, year.
    DayFirst,
    /// Month, day, year.
    MonthFirst,
    /// Year, month, day.
    YearFirst,
}

/// A column, as far as it could be read.
#[derive(Debug, Default, PartialEq)]
pub struct Dates {
    /// For each cell. All are `None` while there is a `choice` and no `order`.
    pub days: Vec<Option<Date>>,
    /// The order in use. `None` if it makes no difference, or is undecided.
    pub order: Option<Order>,
    /// Present where the order matters.
    pub choice: Option<Choice>,
    /// The indices of the filled cells that are no dates.
    pub unread: Vec<usize>,
    /// Whether Excel seems to have taken the days up to 12 for months, and left the other dates as text.
    pub swapped: bool,
}

/// A cell that shows what difference the order makes.
#[derive(Debug, PartialEq)]
pub struct Choice {
    /// Its index.
    pub example: usize,
    /// Its date in each order that is worth offering.
    pub readings: Vec<(Order, Option<Date>)>,
}

/// Whether a cell is a date in any order.
pub(crate) fn is_date(cell: &str) -> bool {
    spelling::read(cell).is_some()
}

/// Reads a column in the order `chosen`, or else in the only one that fits. Where several fit, it does not guess.
pub fn read(cells: &[&str], chosen: Option<Order>) -> Dates {
    let readings: Vec<_> = cells.iter().map(|cell| spelling::read(cell)).collect();
    let open = || readings.iter().flatten().filter(|reading| matches!(reading, Reading::Open(_)));
    let covers = |a, b| open().all(|reading| reading.in_order(b).is_none() || reading.in_order(a).is_some());
    let mut possible = vec![Order::DayFirst, Order::MonthFirst, Order::YearFirst];
    possible.retain(|&order| open().any(|reading| reading.in_order(order).is_some()));
    let mut fitting = possible.clone();
    fitting.retain(|&order| !possible.iter().any(|&other| covers(other, order) && !covers(order, other)));

    let agree = open().all(|it| fitting.iter().all(|&order| it.in_order(order) == it.in_order(fitting[0])));
    let order = chosen.filter(|order| possible.contains(order)).or(fitting.first().copied().filter(|_| agree));
    let showing = |orders: &[Order], by: fn(Date, Date) -> bool| {
        readings.iter().position(|reading| {
            let Some(reading @ Reading::Open(_)) = reading else { return false };
            let days = || orders.iter().filter_map(|&order| reading.in_order(order));
            days().any(|a| days().any(|b| by(a, b)))
        })
    };
    let example =
        showing(&fitting, |a, b| a != b).or(showing(&possible, |a, b| a != b)).or(showing(&possible, |_, _| true));
    let choice = example.filter(|_| possible.len() > 1).map(|example| {
        let reading = |&order: &Order| (order, readings[example].and_then(|it| it.in_order(order)));
        Choice { example, readings: possible.iter().map(reading).collect() }
    });
    if choice.is_some() && order.is_none() {
        return Dates { days: vec![None; cells.len()], choice, ..Dates::default() };
    }

    let days: Vec<_> =
        readings.iter().map(|it| it.and_then(|it| it.in_order(order.unwrap_or(Order::DayFirst)))).collect();
    let unread = (0..cells.len()).filter(|&i| days[i].is_none() && !cells[i].trim().is_empty()).collect();
    let mut settled = readings.iter().flatten().filter_map(Reading::settled).peekable();
    let swapped = order.is_some() && settled.peek().is_some() && settled.all(|date| date.day() <= 12);
    Dates { days, order, choice, unread, swapped }
}
