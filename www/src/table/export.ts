// The columns that an export adds to the user's table.

import { foldName } from "../names.js";
import { toneOf } from "../tone.js";
import { complains, type Finding, isAbout } from "./finding.js";
import type { Added, AddedCell } from "./reader-types.js";

/** In the interface's language. */
export interface ExportWords {
  columns: Record<"sentiment" | "score" | "complaint" | "criticised" | "praised", string>;
  labels: Map<string, string>;
  yes: string;
  no: string;
  pending: string;
}

/** The new columns' names, and the cells of each finding. `names` are the user's own. */
export function resultColumns(
  names: string[],
  findings: readonly (Finding | undefined)[],
  { topics, find }: { topics: readonly string[]; find: boolean },
  words: ExportWords,
): Omit<Added, "ofRow"> {
  const { sentiment, score, complaint, criticised, praised } = words.columns;
  const added = [sentiment, score, complaint, ...topics, ...(find ? [criticised, praised] : [])];
  const label = ({ label }: { label: string }) => words.labels.get(label) ?? label;

  function cellsOf(finding: Finding | undefined): AddedCell[] {
    if (!finding) return [words.pending];
    if (finding.error) return [`${words.pending} (${finding.error})`];
    const { mentions } = finding;
    const verdict = complains(finding) ? words.yes : toneOf(finding) === "none" ? "" : words.no;
    const found = (tone: string) =>
      [...new Set(mentions.filter((each) => each.kind === "found" && each.tone === tone).map(({ name }) => name))].join(
        ", ",
      );
    return [
      label(finding),
      finding.score === null ? "" : Number(finding.score.toFixed(3)),
      verdict,
      ...topics.map((name) => mentions.filter((each) => isAbout(each, { kind: "topic", name })).map(label)[0] ?? ""),
      ...(find ? [found("negative"), found("positive")] : []),
    ];
  }

  return { names: distinctNames(added, names), rows: findings.map(cellsOf) };
}

/** Numbers those of `names` that are taken, so that no column of the user's is shadowed. */
function distinctNames(names: string[], others: string[]): string[] {
  const taken = new Set(others.map(foldName));
  return names.map((name) => {
    let free = name;
    for (let number = 2; taken.has(foldName(free)); number++) free = `${name} (${number})`;
    taken.add(foldName(free));
    return free;
  });
}
