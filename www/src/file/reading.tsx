// The choices about how a file is read, for when the guess is wrong or there is none.

import { words } from "../i18n/index.js";
import { Problem } from "../problem.js";
import type { Separator, TableInfo } from "../table/reader-types.js";
import { Checkbox, Select } from "../ui/fields.js";
import type { Session } from "./session.js";

const entries = <Key extends string>(names: Record<Key, string>) => Object.entries(names) as [Key, string][];

export function Reading({ session, table }: { session: Session; table: TableInfo }) {
  const t = words.value.reading;
  const rows = table.top.map(({ number, text }): [number, string] => [number, `${number}: ${text}`]);
  return (
    <details id="reading" open={table.faults.length > 0 || undefined}>
      <summary>{t.title}</summary>
      <div class="fields">
        {table.format !== "json" && (
          <Select
            id="header"
            label={t.header}
            value={table.header}
            options={[[0, t.noHeader], ...rows]}
            onChange={(header) => {
              session.read({ header });
            }}
          />
        )}
        {table.format !== "xlsx" && <Encoding session={session} />}
        {table.format === "delimited" && <Dialect session={session} separator={table.separator ?? undefined} />}
      </div>
    </details>
  );
}

/** The choices that can mend the session's error. */
export function Remedies({ session }: { session: Session }) {
  const error = session.error.value;
  const code = error instanceof Problem ? error.code : undefined;
  if (code === "bad-quotes") return <Dialect session={session} separator={session.options.value.separator} />;
  // A wrong choice of encoding shows as any of the other errors.
  return code === "wrong-encoding" || session.options.value.encoding ? <Encoding session={session} /> : null;
}

function Encoding({ session }: { session: Session }) {
  const t = words.value.reading;
  return (
    <Select
      id="encoding"
      label={t.encoding}
      value={session.options.value.encoding ?? "utf-8"}
      options={entries(t.encodings)}
      onChange={(encoding) => {
        session.read({ encoding });
      }}
    />
  );
}

function Dialect({ session, separator }: { session: Session; separator: Separator | undefined }) {
  const t = words.value.reading;
  return (
    <>
      <Select
        id="separator"
        label={t.separator}
        value={separator}
        options={[[undefined, t.automatic], ...entries(t.separators)]}
        onChange={(separator) => {
          session.read({ separator, header: undefined });
        }}
      />
      <Checkbox
        id="plain-quotes"
        label={t.plainQuotes}
        checked={session.options.value.plainQuotes ?? false}
        onChange={(plainQuotes) => {
          session.read({ plainQuotes });
        }}
      />
    </>
  );
}
