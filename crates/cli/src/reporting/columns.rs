//! Reads the rows' dates and groups, each of which depends on its whole column.

use undertone::Result;
use undertone_data::Row;
use undertone_data::dates::{self, Date, Order};
use undertone_data::groups::Groups;

use crate::args::DateOrder;
use crate::terminal::tell;

fn cells(rows: &[Result<Row>], cell: fn(&Row) -> &Option<String>) -> Vec<&str> {
    rows.iter().map(|row| row.as_ref().ok().and_then(|row| cell(row).as_deref()).unwrap_or_default()).collect()
}

/// Each row's date. The user is told of any that cannot be read.
pub fn dates(rows: &[Result<Row>], unit: &str, order: Option<DateOrder>) -> Vec<Option<Date>> {
    let order = order.map(|order| match order {
        DateOrder::Dmy => Order::DayFirst,
        DateOrder::Mdy => Order::MonthFirst,
        DateOrder::Ymd => Order::YearFirst,
    });
    let cells = cells(rows, |row| &row.date);
    let read = dates::read(&cells, order);
    if let (Some(choice), None) = (&read.choice, read.order) {
        let example = cells[choice.example];
        tell(&format!("the dates are left out, since {example:?} can be read in several ways; see --date-order"));
    }
    if let Some((&first, Ok(row))) = read.unread.first().map(|first| (first, &rows[*first])) {
        let (count, cell) = (read.unread.len(), cells[first]);
        tell(&format!("{unit} {}: {cell:?} is no date; rows like it ({count}) count in no period", row.line));
    }
    if read.swapped {
        tell("a spreadsheet seems to have swapped the day and the month of some dates; check them");
    }
    read.days
}

/// Each row's group, in its commonest spelling.
pub fn groups(rows: &[Result<Row>]) -> Vec<Option<String>> {
    let Groups { sizes, of_row } = Groups::new(&cells(rows, |row| &row.group));
    of_row.into_iter().map(|group| Some(sizes[group].0.clone())).collect()
}
