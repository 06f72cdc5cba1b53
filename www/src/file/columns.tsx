// Which columns hold the text, the date and the group.

import { words } from "../i18n/index.js";
import type { TableInfo } from "../table/reader-types.js";
import { Checkbox, Select } from "../ui/fields.js";
import type { Session } from "./session.js";

export const columnNames = ({ names }: TableInfo) =>
  names.map((name, index) => name || words.value.file.column(index + 1));

export function ColumnChoice({ session, table }: { session: Session; table: TableInfo }) {
  const t = words.value.file;
  const { text, titles, date, group } = session.columns.value;
  const options = [...columnNames(table).entries()];
  const optional = (some: typeof options): [number | null, string][] => [[null, t.none], ...some];
  const isOffered = (column: number) => titles.includes(column) || table.freeTexts.includes(column);
  const others = options.filter(([column]) => column !== text);
  const offered = others.filter(([column]) => isOffered(column));
  const fixed = session.run.value !== undefined;
  return (
    <>
      <div class="fields">
        {!fixed && (
          <Select
            id="text-column"
            label={t.roles.text}
            value={text}
            options={options}
            onChange={session.setText.bind(session)}
          />
        )}
        {!fixed && others.length > offered.length && (
          <Select
            id="add-column"
            label={t.addColumn}
            value={null}
            options={optional(others.filter(([column]) => !isOffered(column)))}
            onChange={(column) => {
              if (column !== null) session.setReadTogether(column, true);
            }}
          />
        )}
        <Select
          id="date-column"
          label={t.roles.date}
          value={date}
          options={optional(options)}
          onChange={session.setDate.bind(session)}
        />
        <Select
          id="group-column"
          label={t.roles.group}
          value={group}
          options={optional(options)}
          onChange={session.setGroup.bind(session)}
        />
      </div>
      {!fixed && offered.length > 0 && (
        <fieldset id="together" class="choices">
          <legend>{t.together}</legend>
          {offered.map(([column, name]) => (
            <Checkbox
              key={column}
              id={`together-${column}`}
              label={name}
              checked={titles.includes(column)}
              onChange={(together) => {
                session.setReadTogether(column, together);
              }}
            />
          ))}
        </fieldset>
      )}
    </>
  );
}
