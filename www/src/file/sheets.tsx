// Which sheets of a workbook are read, and which are not. The lists in a JSON file count as its sheets.

import { words } from "../i18n/index.js";
import type { SheetInfo, TableInfo } from "../table/reader-types.js";
import { Checkbox, Select } from "../ui/fields.js";
import { Notice } from "../ui/notice.js";
import type { Session } from "./session.js";

const names = (sheets: SheetInfo[]) => sheets.map(({ name }) => name);

export function Sheets({ session, table: { sheets } }: { session: Session; table: TableInfo }) {
  const t = words.value.file;
  const leftOut = sheets.filter(({ read }) => !read);
  const first = session.options.value.sheets?.[0] ?? sheets.find(({ read }) => read)?.name;
  const alike = sheets.filter(({ name, alike }) => alike && name !== first);
  const options = names(sheets).map((name): [string | undefined, string] => [name, name]);
  if (first === undefined) options.unshift([undefined, t.wholeFile]);
  return (
    <>
      {!session.run.value && options.length > 1 && (
        <div class="fields">
          <Select
            id="sheet"
            label={t.sheet}
            value={first}
            options={options}
            onChange={(name) => {
              session.read({ sheets: name === undefined ? undefined : [name], header: undefined });
            }}
          />
          {first !== undefined && alike.length > 0 && (
            <Checkbox
              id="join-sheets"
              label={t.joinSheets(names(alike).join(", "))}
              checked={alike.every(({ read }) => read)}
              onChange={(join) => {
                session.read({ sheets: join ? [first, ...names(alike)] : [first] });
              }}
            />
          )}
        </div>
      )}
      {leftOut.length > 0 && <Notice id="sheets-left-out">{t.sheetsLeftOut(names(leftOut).join(", "))}</Notice>}
    </>
  );
}
