// What the columns are called in the exports of shops, review sites and forms.

import { foldName } from "../names.js";
import { type Cell, cellText } from "./cells.js";

type Role = "text" | "date" | "group";

const NAMES: Record<Role, string> = {
  text: "text|reviews?|comments?|feedback|content|body|message|评论|评价|内容|評論|評價|內容|nội dung|bình luận|đánh giá|nhận xét",
  date: "date|time|timestamp|created|posted|month|day|日期|时间|時間|月份|ngày|thời gian|tháng",
  group:
    "group|product|item|category|store|shop|branch|sku|hotel|restaurant|app|商品|产品|產品|类别|分类|门店|店铺|sản phẩm|danh mục|cửa hàng|chi nhánh|nhóm",
};

const fold = (cell: Cell | undefined) => foldName(cellText(cell).replace(/(?<=[a-z])(?=[A-Z])|[_.]/g, " "));

/** Whether a name holds a word for this role, like `reviewDate` for the date. */
export const hintsAt = (role: Role, name: string) => new RegExp(`(?<![a-z])(${NAMES[role]})(?![a-z])`).test(fold(name));

/** Whether a cell is nothing but a name for the text column, like `Review text`. */
export const namesText = (cell: Cell | undefined) => new RegExp(`^((${NAMES.text}) ?){1,2}$`).test(fold(cell));
