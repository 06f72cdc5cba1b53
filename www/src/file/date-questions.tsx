// What the user must decide or know about the date column.

import { count, dayName, words } from "../i18n/index.js";
import { Notice } from "../ui/notice.js";
import type { Session } from "./session.js";

export function DateQuestions({ session }: { session: Session }) {
  const t = words.value.dates;
  const { choice, order, unread, swapped } = session.dates.value ?? {};
  return (
    <>
      {choice && (
        <fieldset id="date-order" class={order ? "choices" : "choices notice"}>
          <legend>{(order ? t.reading : t.question)(choice.example)}</legend>
          {choice.readings.map(([each, day]) => (
            <label key={each} class="check">
              <input
                type="radio"
                name="date-order"
                value={each}
                checked={each === order}
                onChange={() => {
                  session.setDate(session.columns.value.date, each);
                }}
              />
              {t.orders[each]} {day !== null && `(${dayName(day, "long")})`}
            </label>
          ))}
        </fieldset>
      )}
      {unread && <Notice id="unread-dates">{t.unread(count(unread.count), unread.row, unread.example)}</Notice>}
      {swapped && <Notice>{t.swapped}</Notice>}
    </>
  );
}
