// A file that was opened beside a report, until it proves readable.

import { words } from "../i18n/index.js";
import { ErrorNotice } from "../ui/notice.js";
import { Remedies } from "./reading.js";
import { dropCandidate, type Session } from "./session.js";

export function Candidate({ session }: { session: Session }) {
  const t = words.value.file;
  const error = session.error.value;
  return (
    <div id="candidate" class="card stack screen-only">
      <div class="heading">
        <p role="status">{(error === undefined ? t.candidate : t.refused)(session.file.name)}</p>
        <button onClick={dropCandidate}>{t.dismiss}</button>
      </div>
      <ErrorNotice error={error}>
        <Remedies session={session} />
      </ErrorNotice>
    </div>
  );
}
