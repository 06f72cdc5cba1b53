import { runVerbs } from "../../verbs.js";

export const dynamic = "force-dynamic";

export default async function Page() {
  return <output>{await runVerbs()}</output>;
}
