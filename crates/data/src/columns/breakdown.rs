//! Proposes the columns by which a report breaks the rows down: the date and the group.

use super::names::{self, Words};
use super::sample::{Sample, is_number};
use crate::dates;

const DATE: Words = "date time timestamp created create published posted submitted at when month day 日期 时间 時間 月份 ngay \
     thoi_gian thang";
/// The review's own date, as against that of the order.
const OF_THE_REVIEW: Words = "review comment feedback 评论 評論 评价 評價 danh_gia binh_luan";
const OF_SOMETHING_ELSE: Words = "order purchase stay visit updated update edited end birth user author crawled scraped \
     added response 下单 订单 訂單 购买 購買 dat_hang mua giao phan_hoi";
const GROUP: Words = "group product item category store shop branch sku asin hotel restaurant app place location 商品 产品 \
     產品 类别 分类 门店 店铺 san_pham danh_muc cua_hang chi_nhanh nhom";
/// A code says less in a report than a name.
const CODE: Words = "id code sku asin version url link address 编号 編號 ma";

/// The first of the columns with the highest score above zero.
fn best(columns: impl DoubleEndedIterator<Item = usize>, score: impl Fn(usize) -> f64) -> Option<usize> {
    let scored = columns.rev().map(|i| (i, score(i))).filter(|(_, score)| *score > 0.0);
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(i, _)| i)
}

pub(crate) fn date(sample: Sample, texts: &[usize]) -> Option<usize> {
    best(sample.all().filter(|i| !texts.contains(i)), |i| {
        let name = &sample.columns[i];
        let has = |words| f64::from(names::mentions(name, words));
        let is_named = has(DATE) > 0.0;
        // A price of 45000 looks like Excel's count of days, and version 1.2.10 like a day in 2010.
        let needs_name = |cell: &str| is_number(cell) || (cell.matches('.').count() == 2 && cell.len() < 8);
        let share = sample.share(i, |cell| dates::is_date(cell) && (is_named || !needs_name(cell)));
        if share <= 0.5 || names::is_reply(name) || names::mentions(name, "version 版本 phien_ban") {
            return 0.0;
        }
        1.0 + share * sample.fill(i) + has(DATE) + has(OF_THE_REVIEW) / 2.0 - has(OF_SOMETHING_ELSE) * 0.9
    })
}

pub(crate) fn group(sample: Sample, taken: &[usize]) -> Option<usize> {
    best(sample.all().filter(|i| !taken.contains(i)), |i| {
        let name = &sample.columns[i];
        let (repeats, is_numeric) = (1.0 - sample.variety(i), sample.share(i, is_number) == 1.0);
        // A long file may be sorted by its groups.
        let fewest = if sample.is_partial() && names::mentions(name, GROUP) { 1 } else { 2 };
        if sample.distinct(i) < fewest
            || names::is_reply(name)
            || sample.share(i, |it| !is_number(it) && dates::is_date(it)) > 0.5
        {
            0.0
        } else if names::mentions(name, GROUP) && (!is_numeric || names::mentions(name, CODE)) {
            2.0 + repeats / 2.0 - f64::from(names::mentions(name, CODE)) / 2.0 - f64::from(is_numeric) / 4.0
        } else if repeats >= 0.5 && sample.distinct(i) <= 50 && !is_numeric && !names::is_known(name) {
            repeats * sample.fill(i)
        } else {
            0.0
        }
    })
}
