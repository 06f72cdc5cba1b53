// What the user must decide or know about the date column.

import { count, monthName, words } from "../i18n/index.js";
import { Notice } from "../ui/notice.js";
import type { Session } from "./session.js";

export function DateQuestions({ session }: { session: Session }) {
  const t = words.value.dates;
  const { choice, order, unread, swapped } = session.dates.value ?? {};
  return (
    <>
      {choice && (
        <fieldset id="date-order" class={order ? "order" : "order notice"}>
          <legend>{(order ? t.reading : t.question)(choice.example)}</legend>
          {choice.readings.map((reading) => (
            <label key={reading.order} class="check">
              <input
                type="radio"
                name="date-order"
                value={reading.order}
                checked={reading.order === order}
                onChange={() => {
                  session.setDate(session.columns.value.date, reading.order);
                }}
              />
              {t.orders[reading.order]} {reading.month !== null && `(${monthName(reading.month, "long")})`}
            </label>
          ))}
        </fieldset>
      )}
      {unread && <Notice id="unread-dates">{t.unread(count(unread.count), unread.row, unread.example)}</Notice>}
      {swapped && <Notice>{t.swapped}</Notice>}
    </>
  );
}
