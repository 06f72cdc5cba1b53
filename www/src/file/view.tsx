// The second screen: from a file of reviews to a report.

import { untracked, useSignalEffect } from "@preact/signals";
import { droppedTable, taughtFile } from "../drops.js";
import { count, words } from "../i18n/index.js";
import { language } from "../preferences.js";
import { MAX_FILE_MB, MAX_ROWS } from "../table/limits.js";
import { FileButton } from "../ui/fields.js";
import { Candidate } from "./candidate.js";
import { Complete } from "./complete.js";
import { Report } from "./report.js";
import { sampleFile } from "./sample.js";
import { candidate, openTable, session } from "./session.js";
import { Setup } from "./setup.js";

const ACCEPTED = ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.xlsb,.ods,.jsonl,.ndjson,.json";

export function FileView() {
  const t = words.value.file;
  useSignalEffect(() => {
    const file = droppedTable.value;
    if (!file) return;
    droppedTable.value = undefined;
    untracked(() => {
      openTable(file);
    });
  });
  const current = session.value;
  const results = current?.results.value;
  const table = current?.table.value;
  const picker = (
    <FileButton id="table-file" accept={ACCEPTED} primary={!current} onPick={openTable}>
      {current ? t.another : t.choose}
    </FileButton>
  );
  if (current) {
    return (
      <div class="stack">
        {candidate.value && <Candidate session={candidate.value} />}
        <Setup session={current}>{picker}</Setup>
        {table && (!results || current.completion.value) && <Complete key={current} session={current} table={table} />}
        {results && <Report key={results} session={current} results={results} />}
      </div>
    );
  }
  return (
    <section class="drop">
      <h2>{t.invitation}</h2>
      <p>{t.drop}</p>
      <div class="actions">
        {picker}
        <button
          id="sample"
          onClick={() => {
            openTable(sampleFile(language.value));
          }}
        >
          {t.sample}
        </button>
      </div>
      {taughtFile.value && <p role="status">{words.value.marks.waiting(taughtFile.value.name)}</p>}
      <small>{t.limits(count(MAX_ROWS), count(MAX_FILE_MB))}</small>
    </section>
  );
}
