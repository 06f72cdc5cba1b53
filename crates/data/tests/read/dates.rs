use fastrand::Rng;
use undertone_data::dates::{Date, Order, read};

fn day(year: i32, month: u32, day: u32) -> Option<Date> {
    Date::from_ymd_opt(year, month, day)
}

#[test]
fn dates_are_read_as_people_and_programs_spell_them() {
    let days = "45382|45382.99|45382,5|20240331|1711843200|1711843200000|2024-03-31|2024/3/31|2024.03.31|\
        2024-03-31T23:30:00-08:00|2024-03-31 00:10:00.5Z|2024-03-31 10:00:00 UTC|31/03/2024|3/31/2024|31.3.2024|\
        31-03-2024 14:05|14:05 31-03-2024|3/31/24 2:05 PM| '31/03/2024 |31 March 2024|Mar 31st, 2024|31-Mar-24|\
        Sun, 31 Mar 2024 10:00:00 GMT|Sun Mar 31 10:00:00 +0000 2024|Reviewed in the United States on March 31, 2024|\
        2024年3月31日|24年3月31日 下午3:20|ngày 31 tháng 3 năm 2024|31 thg 3, 2024";
    let months = "202403|2024-03|03/2024|March 2024|２０２４年３月|Tháng 3/2024";
    for (spellings, expected) in [(days, day(2024, 3, 31)), (months, day(2024, 3, 1))] {
        let wrong: Vec<_> = spellings.split('|').filter(|cell| read(&[cell], None).days != [expected]).collect();
        assert!(wrong.is_empty(), "{wrong:?}");
    }
}

#[test]
fn what_is_no_date_is_reported_and_not_guessed_at() {
    let cells =
        "2024-03-31||soon|2024-02-30|31/31/2024|2024|5|-1|NaN|true|1/2|May I return it|March 31|0912345678901234";
    let cells: Vec<_> = cells.split('|').collect();
    assert_eq!(read(&cells, None).unread, (2..cells.len()).collect::<Vec<_>>());
}

#[test]
fn the_column_decides_the_order_or_else_its_user() {
    let cells = ["01/01/2024", "03/04/2024"];
    let open = read(&cells, None);
    assert_eq!((open.order, open.days, open.choice.unwrap().example), (None, vec![None, None], 1));
    assert_eq!(read(&cells, Some(Order::DayFirst)).days[1], day(2024, 4, 3));
    assert_eq!(read(&cells, Some(Order::MonthFirst)).days[1], day(2024, 3, 4));
    assert_eq!(read(&["04/03/2024", "25/03/2024"], None).days[0], day(2024, 3, 4));
    assert_eq!(read(&["25/03/2024", "03/25/2024"], None).order, None);
    let readings = read(&["25/03/24"], None).choice.unwrap().readings;
    assert_eq!(readings, [(Order::DayFirst, day(2024, 3, 25)), (Order::YearFirst, day(2025, 3, 24))]);
}

#[test]
fn a_column_that_excel_has_half_converted_is_flagged() {
    assert!(read(&["2024-05-03", "25/03/2024"], None).swapped);
    assert!(!read(&["2024-03-24", "25/03/2024"], None).swapped);
}

#[test]
fn a_column_in_any_one_format_gives_the_right_days_or_a_question() {
    type Spell = fn(i32, u32, u32) -> String;
    let formats: [(Order, Spell); 5] = [
        (Order::DayFirst, |y, m, d| format!("{d}/{m}/{y}")),
        (Order::MonthFirst, |y, m, d| format!("{m}/{d}/{y} 9:30 AM")),
        (Order::DayFirst, |y, m, d| format!("{d:02}.{m:02}.{:02}", y % 100)),
        (Order::YearFirst, |y, m, d| format!("{:02}-{m:02}-{d:02}", y % 100)),
        (Order::YearFirst, |y, m, d| format!("{y}年{m}月{d}日")),
    ];
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let (order, spell) = formats[rng.usize(..formats.len())];
        let parts: Vec<_> =
            (0..rng.usize(1..5)).map(|_| (rng.i32(1995..2060), rng.u32(1..=12), rng.u32(1..=28))).collect();
        let cells: Vec<_> = parts.iter().map(|&(y, m, d)| spell(y, m, d)).collect();
        let cells: Vec<_> = cells.iter().map(String::as_str).collect();
        let expected: Vec<_> = parts.iter().map(|&(y, m, d)| day(y, m, d)).collect();
        let unaided = read(&cells, None);
        assert!(unaided.days == expected || (unaided.choice.is_some() && unaided.order.is_none()), "{cells:?}");
        assert_eq!(read(&cells, Some(order)).days, expected, "{cells:?}");
    }
}
