// A table of the share of complaints in periods or groups.

import type { ComponentChildren } from "preact";
import { count, percent, words } from "../i18n/index.js";

export interface Share {
  name: string;
  reviews: number;
  complaints: number;
  /** Stands after the name. */
  mark?: ComponentChildren;
  onClick: () => void;
}

export function Shares({ title, shares }: { title: string; shares: Share[] }) {
  const t = words.value.report;
  return (
    <div class="scroll">
      <table class="shares">
        <thead>
          <tr>
            {[title, t.reviews, t.complaints, t.share].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shares.map(({ name, reviews, complaints, mark, onClick }) => (
            <tr key={name}>
              <th scope="row">
                <button class="link" dir="auto" onClick={onClick}>
                  {name}
                </button>{" "}
                {mark}
              </th>
              <td>{count(reviews)}</td>
              <td>{count(complaints)}</td>
              <td>{reviews > 0 ? percent(complaints / reviews) : "–"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
